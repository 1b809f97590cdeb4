// Steps through a game whose positions were worked out beforehand: there are no rules here.
"use strict";
const byId = (id) => document.getElementById(id);
const { steps, better } = JSON.parse(byId("steps").textContent);
const last = steps.length - 1;
const SWIPE = 40; // pixels
let step = 0;

function show(wanted, preview = {}) {
  step = Math.max(0, Math.min(wanted, last));
  const fields = Object.assign({}, ...steps.slice(0, step + 1), preview);
  for (const [id, [style, text, label]] of Object.entries(fields)) {
    const element = byId(id);
    element.className = style;
    element.textContent = text;
    for (const [name, value] of [["role", "img"], ["aria-label", label]]) {
      if (label) element.setAttribute(name, value);
      else element.removeAttribute(name);
    }
  }
  byId("slider").value = step;
  byId("cursor").setAttribute("transform", `translate(${(400 * step) / (last || 1)})`);
  const list = byId("moves");
  [...list.children].forEach((item, index) => item.setAttribute("aria-current", index + 1 === step));
  list.scrollTop = step ? list.children[step - 1].offsetTop - list.clientHeight / 2 : 0;
}

const go = {
  first: () => show(0),
  previous: () => show(step - 1),
  next: () => show(step + 1),
  last: () => show(last),
};
for (const [id, action] of Object.entries(go)) byId(id).addEventListener("click", action);
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));

const KEYS = { Home: go.first, ArrowLeft: go.previous, ArrowRight: go.next, End: go.last };
document.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});

document.addEventListener("click", (event) => {
  const chosen = event.target.closest("[data-step], [data-better]")?.dataset;
  if (chosen) {
    show(Number(chosen.step ?? chosen.better), better[chosen.better]);
    byId("game").scrollIntoView({ block: "nearest" });
  } else if (event.target.closest("#chart")) {
    const point = new DOMPoint(event.clientX, event.clientY);
    show(Math.round((point.matrixTransform(byId("chart").getScreenCTM().inverse()).x / 400) * last));
  }
});

let touched = null;
byId("board").addEventListener("touchstart", (event) => {
  touched = event.touches.length === 1 ? event.touches[0] : null;
}, { passive: true });
byId("board").addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!touched) return;
  const across = end.clientX - touched.clientX;
  if (Math.abs(across) > Math.max(SWIPE, Math.abs(end.clientY - touched.clientY))) show(step - Math.sign(across));
});

document.body.classList.add("scripted");
show(0);
