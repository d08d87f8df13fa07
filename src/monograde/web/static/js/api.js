// Requests to the server, the token that they carry, and the banner shown when it is out of reach.

import { fill, h } from "./dom.js";

class ApiError extends Error {
  constructor(status, { message, ...details }) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

const banner = document.getElementById("connection");

/**
 * Keep the token of a freshly opened address. Storage is shared by the tabs of one host and port,
 * so after a restart the new address also revives the tabs that were already open.
 */
export function keepToken(token) {
  localStorage.setItem("token", token);
  reconnect();
}

addEventListener("storage", (event) => event.key === "token" && reconnect());

function reconnect() {
  fill(banner);
  dispatchEvent(new Event("reconnected"));
}

function outOfReach(status, headline, ...remedy) {
  const calm = " Your saved answers are safe, and this tab keeps what you have typed.";
  fill(banner, h("p", h("strong", headline), " ", remedy, calm));
  return new ApiError(status, { message: headline });
}

async function request(path, options = {}) {
  const headers = { ...options.headers, Authorization: `Bearer ${localStorage.getItem("token")}` };
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
  } catch {
    const remedy = "Start it again as you did before, and open the address that it shows.";
    throw outOfReach(0, "monograde is not running.", remedy);
  }
  if (response.status === 401) {
    const remedy = "Each start of monograde shows a new one: open that, in full.";
    throw outOfReach(401, "This tab needs the current address.", remedy);
  }
  fill(banner);
  if (response.ok) return response;
  const unexplained = {
    message: "monograde met an unexpected fault. The window it was started in has the details.",
  };
  throw new ApiError(response.status, await response.json().catch(() => unexplained));
}

function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `${path}?${new URLSearchParams(given)}`;
}

export const get = async (path, query = {}) => (await request(withQuery(path, query))).json();

export const getFile = async (path) => (await request(path)).blob();

function postJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

export const post = async (path, body) => (await postJson(path, body)).json();

export const postForFile = async (path, body) => (await postJson(path, body)).blob();

export const postBytes = async (path, query, body) =>
  (await request(withQuery(path, query), { method: "POST", body })).json();
