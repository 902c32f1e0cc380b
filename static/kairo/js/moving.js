// Creates a persona from a file.

import { sendsAFile } from "./sending.js";
import { byId } from "./ui.js";

const [form, arrived] = [byId("arrival"), byId("arrived")];

function welcome({ persona, notices }) {
  const items = notices.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  arrived.querySelector("bdi").textContent = persona.name;
  arrived.querySelector("ul").replaceChildren(...items);
  arrived.querySelector("a").search = new URLSearchParams({ persona: persona.slug });
  [form.hidden, arrived.hidden] = [true, false];
  arrived.focus();
}

sendsAFile(form, welcome);
