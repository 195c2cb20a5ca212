// A React page whose list keeps only a few rows and reuses their elements.

import { answerAgain, edit, load, onChange, send, visibleMessages } from "./chat.js";
import { markdown } from "./markdown.js";

const { createElement: h, useState } = React;

function Page() {
  // Rows are keyed by their place, so scrolling gives an element another message.
  const rows = visibleMessages().map((message, place) => h(Row, { key: place, message }));
  return h(
    "main",
    null,
    h(
      "div",
      { className: "ds-virtual-list" },
      h("div", { className: "ds-virtual-list-visible-items" }, rows),
    ),
    window.hasNoComposer ? null : h(Composer),
  );
}

function Composer() {
  const [text, setText] = useState("");
  function submit() {
    send(text.trim());
    setText("");
  }
  return h(
    "div",
    { className: "composer" },
    h(TextBox, { text, setText, submit }),
    h(
      "div",
      { className: "buttons" },
      h(Button, { label: "DeepThink" }),
      h(Button, { label: "Search" }),
      h(Button, { label: "Send", onClick: submit }),
    ),
  );
}

function TextBox({ text, setText, submit }) {
  return h("textarea", {
    value: text,
    placeholder: "Message",
    onChange: (event) => setText(event.target.value),
    onKeyDown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
      event.preventDefault();
      submit();
    },
  });
}

function Button({ label, onClick }) {
  return h("div", { role: "button", tabIndex: 0, onClick }, label);
}

function Row({ message }) {
  const [editedText, setEditedText] = useState(null);
  const { message_id, madeUpKey, role, status, fragments } = message;
  function submit() {
    edit(message, editedText);
    setEditedText(null);
  }
  const again = (endpoint, body) => () => answerAgain(message, endpoint, body);
  const actions =
    role === "USER"
      ? { Edit: () => setEditedText(fragments[0].content) }
      : {
          Regenerate: again("regenerate", { child_message_id: message_id }),
          ...(status === "INCOMPLETE" && {
            Continue: again("continue", { message_id }),
            Resume: again("resume_stream", { message_id }),
          }),
        };
  const content =
    editedText === null
      ? fragments.map(drawFragment)
      : [h(TextBox, { text: editedText, setText: setEditedText, submit })];
  const buttons = Object.entries(actions).map(([label, onClick]) => h(Button, { label, onClick }));
  return h(
    "div",
    { "data-virtual-list-item-key": madeUpKey ?? message_id },
    h("div", { className: "ds-message" }, ...content),
    h("div", { className: "buttons" }, ...buttons),
  );
}

function drawFragment({ type, content }) {
  if (type === "REQUEST") return h("div", { className: "ds-collapsible-text" }, content);
  if (type === "SEARCH") return h("div", null, content);
  const draw = (className) => h("div", { className }, ...markdown(content));
  return type === "THINK"
    ? h("div", { className: "ds-think-content" }, draw("ds-markdown"))
    : draw("ds-markdown ds-assistant-message-main-content");
}

const root = ReactDOM.createRoot(document.getElementById("root"));
onChange(() => ReactDOM.flushSync(() => root.render(h(Page))));
load();
