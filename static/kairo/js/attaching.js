// Files that are dropped on the chat, or attached, go to the persona's Reading Room.

import { upload } from "./http.js";
import { byId, onDrop } from "./ui.js";

const picker = byId("picker");
const { persona } = byId("shell").dataset;
let queue = Promise.resolve();

function summary({ name, pages, pages_without_text: blank }) {
  const unread = blank ? ` ${blank} of them had no text that could be read.` : "";
  return `${name} is in your documents, with ${pages} page${pages === 1 ? "" : "s"}.${unread} Ask about it in any chat.`;
}

async function add(file, note) {
  const say = (text) => (note.firstElementChild.textContent = text);
  const progress = (share) => say(share < 1 ? `Sending ${file.name}: ${Math.round(100 * share)}%` : `Reading ${file.name}…`);
  const { most, refusal } = picker.dataset;
  try {
    if (refusal) throw new Error(refusal);
    if (file.size > Number(most)) throw new Error(`A document may have at most ${most / 2 ** 20} MiB.`);
    say(summary(await upload(`personas/${persona}/documents/`, file, progress)));
  } catch (error) {
    note.classList.add("bad");
    say(`${file.name} was not added. ${error.message}`);
  }
}

function addAll(files) {
  for (const file of files) {
    const note = byId("upload-note").content.firstElementChild.cloneNode(true);
    note.firstElementChild.textContent = `Waiting to send ${file.name}…`;
    note.querySelector("button").onclick = () => {
      note.remove();
      byId("draft").focus();
    };
    byId("uploads").append(note);
    queue = queue.then(() => add(file, note));
  }
}

onDrop(byId("main"), addAll);
byId("attach")?.addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  addAll(picker.files);
  picker.value = "";
});
