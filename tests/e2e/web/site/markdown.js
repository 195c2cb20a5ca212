// An answer as React elements with the site's markup, which loses what the site loses.

const { createElement: h, useLayoutEffect, useRef } = React;

const parser = markdownit({ linkify: true });
const MATHS = /^(?:\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$)/s;
const CITATION = /^\[(?:citation|reference):(\d+)\]/;

for (const [name, pattern] of Object.entries({ maths: MATHS, citation: CITATION })) {
  parser.inline.ruler.before("escape", name, (state, isProbe) => {
    const found = pattern.exec(state.src.slice(state.pos, state.posMax));
    if (!found) return false;
    if (!isProbe) state.push(name, "", 0).content = found.slice(1).find(Boolean);
    state.pos += found[0].length;
    return true;
  });
}

export function markdown(source) {
  const drawn = window.dropsTags ? source.replace(/^<DSM:.*$/gm, "") : source;
  return elements(parser.parse(drawn, {}));
}

function elements(tokens) {
  const open = [{ children: [] }];
  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    if (token.nesting > 0) {
      open.push({ token, children: [] });
    } else {
      const made = token.nesting ? [container(open.pop())] : leaves(token);
      open.at(-1).children.push(...made);
    }
  }
  return open[0].children;
}

function container({ token, children }) {
  const className = token.tag === "p" ? "ds-markdown-paragraph" : undefined;
  const [href, start] = ["href", "start"].map((name) => token.attrGet(name));
  return h(token.tag, { className, href, start }, ...children);
}

function leaves({ type, tag, content, info, children }) {
  switch (type) {
    case "inline":
      return elements(children);
    case "text":
      // Cutting at angle brackets spreads a tag over several text nodes.
      return content.split(/([<>])/).map((part) => h("span", null, part));
    case "softbreak":
      return ["\n"];
    case "code_inline":
      return [h("code", null, content)];
    case "fence":
    case "code_block": {
      const banner = h("div", { className: "md-code-block-banner" }, `${info} Copy Download`);
      const code = h("pre", null, content.replace(/\n$/, ""));
      return [h("div", { className: "md-code-block" }, banner, code)];
    }
    case "maths":
      return [h(Formula, { tex: content })];
    case "citation":
      return [h("a", { href: "#" }, h("span", { className: "ds-markdown-cite" }, content))];
    default:
      return [h(tag)];
  }
}

function Formula({ tex }) {
  const ref = useRef();
  useLayoutEffect(() => katex.render(tex, ref.current, { throwOnError: false }), [tex]);
  return h("span", { ref });
}
