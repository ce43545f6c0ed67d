import { language, say } from "./text.js";

class Refusal extends Error {
  /** `status` is 0 when the server can't be reached. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** `address(["catalog", name], { offset })`: each part is escaped, and empty values are left out. */
export function address(parts, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `/api/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

let signedOut;

/** On a team's server, the page itself leads to the sign-in. */
export function onSignedOut(act) {
  signedOut = act;
}

export async function request(url, options) {
  const response = await fetch(url, { ...options, headers: { ...options?.headers, "Accept-Language": language } }).catch(() => {
    throw new Refusal(say("errors.offline"), 0);
  });
  if (response.ok) return response;
  if (response.status === 401) signedOut?.();
  const { detail, told } = await response.json().catch(() => ({}));
  throw new Refusal(response.status === 401 ? say("errors.token") : (told ?? detail ?? say("errors.server")), response.status);
}

async function call(url, options) {
  const response = await request(url, options);
  return response.status === 204 ? null : response.json();
}

export const get = (parts, query) => call(address(parts, query));
export const remove = (parts, query) => call(address(parts, query), { method: "DELETE" });
export const post = (parts, body = {}) =>
  call(address(parts), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** Save a file by way of fetch, so that a refusal can be shown. */
export async function download(url) {
  const response = await request(url);
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/filename\*=utf-8''(.+)|filename="(.+)"/);
  const link = document.createElement("a");
  link.download = plain ?? decodeURIComponent(encoded);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
