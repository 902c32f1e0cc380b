// Creates a persona from a file.

import { upload } from "./http.js";
import { byId, onDrop, onSubmit } from "./ui.js";

const [form, arrived] = [byId("arrival"), byId("arrived")];
const bar = form.querySelector("progress");

// Once the file is sent, nothing says how far the import has come.
const showProgress = (share) => (share < 1 ? (bar.value = share) : bar.removeAttribute("value"));

async function send() {
  const [file] = form.elements.file.files;
  if (file.size > Number(form.dataset.most)) throw new Error(form.dataset.tooLarge);
  bar.parentElement.hidden = false;
  try {
    return await upload("persona-imports/", file, showProgress, { slug: form.elements.slug.value });
  } finally {
    bar.parentElement.hidden = true;
  }
}

function welcome({ persona, notices }) {
  const items = notices.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  arrived.querySelector("bdi").textContent = persona.name;
  arrived.querySelector("ul").replaceChildren(...items);
  arrived.querySelector("a").search = new URLSearchParams({ persona: persona.slug });
  [form.hidden, arrived.hidden] = [true, false];
  arrived.focus();
}

onSubmit(form, async () => welcome(await send()));
onDrop(form.querySelector(".dropzone"), (files) => (form.elements.file.files = files));
