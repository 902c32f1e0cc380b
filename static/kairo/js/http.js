// Requests to Kairo. A failure is an Error whose message can be shown as it is.

const { csrf } = document.getElementById("shell").dataset;
const SIGNED_OUT = "You are signed out. Reload the page to sign in again.";

async function request(url, options) {
  let response;
  try {
    response = await fetch(url, { redirect: "manual", ...options });
  } catch {
    throw new Error("Kairo cannot be reached. Check that it is running, then try again.");
  }
  if (response.ok) return response;
  // Only the sign-in page is ever redirected to.
  const status = response.type === "opaqueredirect" ? 401 : response.status;
  throw Object.assign(new Error(status === 401 ? SIGNED_OUT : await reason(response)), { status });
}

async function reason(response) {
  try {
    return Object.values(await response.json()).flat().join(" ");
  } catch {
    return `Kairo answered with the error ${response.status}. Reload the page and try again.`;
  }
}

export async function api(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrf };
  return (await request(`/api/v1/${path}`, { method, headers, body: body && JSON.stringify(body) })).json();
}

export async function getText(url) {
  return (await request(url)).text();
}

/** The elements in HTML that Kairo's own templates rendered. */
export function elementsOf(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.children];
}
