// Sends a replay, and shows each answer as it arrives.

const form = document.querySelector("#replay");
const table = document.querySelector("#answers");
const progress = document.querySelector("#progress");
let sending;

form?.elements.stop.addEventListener("click", () => sending.abort());
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  sending = new AbortController();
  setBusy(true);
  try {
    progress.textContent = await replay(sending.signal);
  } catch (error) {
    progress.textContent = sending.signal.aborted ? "Stopped." : `The replay failed. ${error.message}`;
  }
  setBusy(false);
});

async function replay(signal) {
  const body = new FormData(form);
  const [kind, name] = body.get("removed").split(/:(.*)/s);
  body.set(kind, name);
  table.querySelector("#without").textContent = `Without ${name}`;
  table.tBodies[0].replaceChildren();
  progress.textContent = "Waiting for the model…";
  const response = await fetch(form.action, { method: "POST", body, signal });
  if (!response.headers.get("Content-Type").startsWith("text/event-stream")) {
    const refusal = await response.json().catch(() => ({ detail: "Reload the page, and try again." }));
    throw new Error(refusal.detail);
  }
  let count = 0;
  for await (const [type, answer] of events(response)) {
    if (type === "ended") return `Done: ${count} answers.`;
    if (answer.error) throw new Error(answer.error);
    show(answer);
    progress.textContent = `${++count} of ${2 * body.get("times")} answers…`;
  }
  throw new Error("The connection was lost.");
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const frames = (rest + read.value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const found = frame.match(/^event: (\w+)\ndata: (.*)$/);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

function show(answer) {
  const rows = table.tBodies[0];
  const cell = (rows.rows[answer.trial - 1] ?? rows.insertRow()).insertCell();
  const calls = answer.tool_calls.map((call) => `Would call ${call.name} ${call.arguments}`);
  cell.className = "k-words";
  cell.textContent = [answer.text, ...calls].filter(Boolean).join("\n");
  table.hidden = false;
}

function setBusy(busy) {
  form.elements.send.disabled = busy;
  form.elements.stop.disabled = !busy;
}
