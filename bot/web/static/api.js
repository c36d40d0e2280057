// The token travels in a header and never in a cookie, so no other site can make a browser send it.

export const token = {
  get: () => localStorage.getItem("token"),
  set: (value) => localStorage.setItem("token", value),
  forget: () => localStorage.removeItem("token"),
};

export class Refusal extends Error {
  constructor(status, body) {
    super(body.error ?? `sayso answered ${status}.`);
    Object.assign(this, { status, body });
  }
}

async function send(path, { body, headers } = {}) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token.get()}`, "Content-Type": "application/json", ...headers },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Refusal(0, { error: "Cannot reach sayso. Is it running?" });
  });
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response;
}

export const get = async (path) => (await send(path)).json();
export const post = async (path, body = {}, headers) => (await send(path, { body, headers })).json();
export const typed = (text) => ({ text, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone });
export const command = (text) => post("console/commands", typed(text));

export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(path)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
