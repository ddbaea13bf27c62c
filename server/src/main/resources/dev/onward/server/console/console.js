// Pages are rendered by the server. This adds live updates, the theme, dialogs and shortcuts.
"use strict";

const root = document.documentElement;
const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.theme = root.dataset.theme;
}

// Changes only what differs, so that focus, selection, scrolling and open details survive.
function patch(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName) return shown.replaceWith(fresh);
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== fresh.data) shown.data = fresh.data;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  const children = [...shown.childNodes];
  const wanted = [...fresh.childNodes];
  wanted.forEach((child, i) => (children[i] ? patch(children[i], child) : shown.append(child)));
  children.slice(wanted.length).forEach((child) => child.remove());
}

async function refresh() {
  const live = one("[data-live]");
  if (!live) return;
  if (!document.hidden) {
    try {
      const response = await fetch(live.dataset.live, {
        headers: { "Onward-Live": "1" },
        signal: AbortSignal.timeout(30000),
      });
      if (response.redirected) return location.reload();
      if (!response.ok) throw new Error(response.statusText);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      patch(live, page.getElementById(live.id));
      one("#stale").hidden = true;
    } catch {
      one("#stale").hidden = false;
    }
  }
  setTimeout(refresh, 2000);
}

addEventListener("DOMContentLoaded", () => {
  setTimeout(refresh, 700);
  showTargetFields();
});

function showTargetFields() {
  const type = one("select[name='target.type']")?.value;
  for (const field of all("[data-types]")) {
    field.hidden = !field.dataset.types.split(" ").includes(type);
  }
}

addEventListener("change", ({ target }) => {
  showTargetFields();
  if (target.type !== "file") return;
  // The bytes travel as Base64, which no browser rewrites.
  const upload = target.form.elements.upload;
  const file = target.files[0];
  upload.value = "";
  target.setCustomValidity("");
  if (!file) return;
  if (file.size === 0 || file.size > Number(target.dataset.max)) {
    target.setCustomValidity(`Choose a file of 1 to ${target.dataset.max} bytes.`);
    target.reportValidity();
    return;
  }
  target.setCustomValidity("The file has not been read yet.");
  const reader = new FileReader();
  reader.onload = () => {
    upload.value = reader.result.slice(reader.result.lastIndexOf(",") + 1);
    target.setCustomValidity("");
  };
  reader.readAsDataURL(file);
});

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { opens, copies } = button.dataset;
  if (opens) one(opens).showModal();
  if (copies) {
    getSelection().selectAllChildren(one(copies));
    navigator.clipboard?.writeText(one(copies).textContent).then(() => (button.textContent = "Copied"));
  }
  if ("closes" in button.dataset) button.closest("dialog").close();
  if (button.id === "theme") switchTheme();
});

// A double click must not replay or publish twice.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.hasAttribute("aria-busy")) event.preventDefault();
  form.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => all("form").forEach((form) => form.removeAttribute("aria-busy")));

// Leave empty filters out of the address, which people share.
addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  const filled = [...formData].filter(([, value]) => value !== "");
  new Set(formData.keys()).forEach((name) => formData.delete(name));
  filled.forEach(([name, value]) => formData.append(name, value));
}, true);

let previousKey = "";
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, textarea, select") || one("dialog[open]")) return;
  const rows = all("td.lead > a");
  const row = rows.indexOf(document.activeElement);
  if (previousKey === "g") all("nav a").find((link) => link.dataset.key === key)?.click();
  else if (key === "j") rows[row + 1]?.focus();
  else if (key === "k") rows[row - 1]?.focus();
  else if (key === "?") one("#keys")?.showModal();
  else if (key === "/" && one("input[type=search]")) {
    event.preventDefault();
    one("input[type=search]").focus();
  }
  previousKey = key;
});
