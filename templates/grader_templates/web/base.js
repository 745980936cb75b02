// Talking to the server, and building the page. Text always goes in as text.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Exhibits only: the server has escaped everything in them. */
export const exhibits = (html) => make("div", { className: "exhibits", innerHTML: html });

export const kbd = (key) => make("kbd", {}, key.toUpperCase());

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

async function call(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("Not saved: grader review has stopped. Start it again, and open the new address.");
  }
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { stale: response.status === 409 });
  return body;
}

export const get = (path) => call(path);

export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

let fading;

/** A problem stays until the next message. */
export function say(text, kind = "news") {
  clearTimeout(fading);
  Object.assign($("status"), { textContent: text, className: kind });
  if (kind === "news") fading = setTimeout(() => ($("status").textContent = ""), 3000);
}
