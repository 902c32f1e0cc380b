// A form that sends one large file, with a bar for its progress.
import { upload } from "./http.js";
import { onDrop, onSubmit } from "./ui.js";

const stay = (event) => event.preventDefault();

async function send(form) {
  const { file, ...fields } = Object.fromEntries(new FormData(form));
  const bar = form.querySelector("progress");
  // Once the file is sent, nothing says how far the server has come with it.
  const show = (share) => (share < 1 ? (bar.value = share) : bar.removeAttribute("value"));
  // A server that refuses a vast body may hang up, and the browser then hides its reason.
  if (file.size > Number(form.dataset.most)) throw new Error(form.dataset.tooLarge);
  bar.parentElement.hidden = false;
  addEventListener("beforeunload", stay);
  try {
    return await upload(form.dataset.path, file, show, fields);
  } finally {
    removeEventListener("beforeunload", stay);
    bar.parentElement.hidden = true;
  }
}

/** Posts the form to its `data-path`, and gives `then` the API's answer. */
export function sendsAFile(form, then) {
  onSubmit(form, async () => then(await send(form)));
  onDrop(form.querySelector(".dropzone") ?? form, (files) => (form.elements.file.files = files));
}
