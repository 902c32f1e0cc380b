// A session's socket. It reconnects by itself, and the server then draws the thread afresh.

import { api } from "./http.js";

const RETRY_MS = [250, 500, 1000, 2000, 4000];
const ENDINGS = { 401: "signed-out", 404: "gone" };
const UNSURE = "The connection is lost. When it is back, see whether this was done, and try again if not.";

export class SessionSocket {
  #socket;
  #waiting = new Map();
  #refs = 0;
  #failures = 0;
  #ended = false;

  /** `onState` gets "open", "offline", "signed-out" or "gone". */
  constructor(session, onFrame, onState) {
    Object.assign(this, { session, onFrame, onState });
    this.#open();
  }

  /** Resolves once the server has done it. A command with a `key` is safe to repeat, so it outlasts a drop. */
  ask(command) {
    return new Promise((resolve, reject) => {
      if (this.#ended) return reject(new Error("This was not sent."));
      const ref = ++this.#refs;
      const json = JSON.stringify({ ...command, ref });
      this.#waiting.set(ref, { json, resolve, reject, repeatable: "key" in command });
      if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(json);
    });
  }

  #open() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/sessions/${this.session}/`);
    socket.onopen = () => this.#waiting.forEach(({ json }) => socket.send(json));
    socket.onmessage = ({ data }) => this.#take(JSON.parse(data));
    socket.onclose = () => this.#recover();
    this.#socket = socket;
  }

  #take(frame) {
    this.#failures = 0;
    this.onState("open");
    if (!("ref" in frame)) return this.onFrame(frame);
    const asked = this.#waiting.get(frame.ref);
    this.#waiting.delete(frame.ref);
    if (frame.type === "done") asked?.resolve();
    else asked?.reject(new Error(frame.detail));
  }

  async #recover() {
    this.#giveUp(({ repeatable }) => !repeatable, UNSURE);
    // A browser is not told why a socket was refused, so the API is asked.
    const ending = await api("GET", `sessions/${this.session}/`).then(
      () => null,
      (error) => ENDINGS[error.status],
    );
    if (ending) {
      this.#ended = true;
      this.#giveUp(() => true, "This was not sent.");
      return this.onState(ending);
    }
    if (this.#failures) this.onState("offline");
    setTimeout(() => this.#open(), RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
  }

  #giveUp(isLost, why) {
    for (const [ref, asked] of this.#waiting) {
      if (!isLost(asked)) continue;
      this.#waiting.delete(ref);
      asked.reject(new Error(why));
    }
  }
}
