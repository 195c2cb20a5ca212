// Enough of Markdown to draw an answer with the site's markup, and to lose what the site loses.

export function node(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

export function markdown(source) {
  return source
    .replace(/\r\n?/g, "\n")
    .split(/(^```.*\n[\s\S]*?\n```$)/m)
    .flatMap((part, index) => (index % 2 ? codeBlock(part) : part.split(/\n\n+/).flatMap(block)));
}

function codeBlock(source) {
  const [opening, ...lines] = source.split("\n");
  const banner = node("div", "md-code-block-banner", opening.slice(3), " Copy Download");
  return node("div", "md-code-block", banner, node("pre", "", lines.slice(0, -1).join("\n")));
}

function block(source) {
  const text = source.trim();
  const dropsTags = window.dropsTags && text.startsWith("<DSM:");
  if (!text || dropsTags) return [];
  if (text.startsWith("## ")) return node("h2", "", ...inline(text.slice(3)));
  if (!text.startsWith("- ")) return node("p", "ds-markdown-paragraph", ...inline(text));
  return node("ul", "", ...text.split("\n").map((it) => node("li", "", ...inline(it.slice(2)))));
}

// Cutting at angle brackets spreads a tag over several text nodes.
function inline(text) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*|\\\(.+?\\\)|\[reference:\d\]|[<>])/).map((part) => {
    if (/^`.+`$/.test(part)) return node("code", "", part.slice(1, -1));
    if (/^\*\*.+\*\*$/.test(part)) return node("strong", "", part.slice(2, -2));
    if (/^\\\(.+\\\)$/.test(part)) return formula(part.slice(2, -2));
    if (part.startsWith("[reference:")) return node("a", "", node("span", "ds-markdown-cite", "1"));
    return node("span", "", part);
  });
}

function formula(tex) {
  const glyphs = tex.replace(/\\\w+|[{}^]/g, "");
  const annotation = node("annotation", "", tex);
  annotation.setAttribute("encoding", "application/x-tex");
  const mathml = node("span", "katex-mathml", glyphs, annotation);
  return node("span", "katex", mathml, node("span", "katex-html", glyphs));
}
