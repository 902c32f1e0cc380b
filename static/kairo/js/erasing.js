// A preview is of the text as it was sent, so any change to the form takes it away.

import { byId } from "./ui.js";

const form = byId("asked");

function isAsPreviewed() {
  const { text, inside_words: inside } = form.elements;
  return text.value === text.defaultValue && inside.checked === inside.defaultChecked;
}

function cancelIfChanged() {
  if (isAsPreviewed()) return;
  byId("preview")?.remove();
  form.querySelector("button").classList.add("primary");
}

form.addEventListener("input", cancelIfChanged);
// The browser may put back what was typed, when the page is returned to.
addEventListener("pageshow", cancelIfChanged);
