// Steps through a game whose positions were worked out beforehand: there are no rules here.
"use strict";
const byId = (id) => document.getElementById(id);
const { steps, better } = JSON.parse(byId("steps").textContent);
const last = steps.length - 1;
const SWIPE = 40; // pixels
let step = 0;

// `preview` is what a better move would have changed, had it been played in place of this step's.
function show(wanted, preview) {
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
  const wasOnBack = document.activeElement === byId("back");
  byId("back").hidden = !preview;
  if (wasOnBack && !preview) byId("next").focus({ preventScroll: true });
  for (const end of ["x1", "x2"]) byId("cursor").setAttribute(end, `${(100 * step) / (last || 1)}%`);
  const list = byId("moves");
  [...list.children].forEach((item, index) => item.setAttribute("aria-current", index + 1 === step));
  list.scrollTop = step ? list.children[step - 1].offsetTop - list.clientHeight / 2 : 0;
  try {
    history.replaceState(null, "", `#${step}`); // for a reload
  } catch {
    // Previews forbid it, and Safari limits how often.
  }
}

const bringIntoView = () => byId("game").scrollIntoView({ block: "nearest" });

const go = {
  first: () => show(0),
  previous: () => show(step - 1),
  next: () => show(step + 1),
  last: () => show(last),
  back: () => show(step),
};
for (const [id, action] of Object.entries(go)) byId(id).addEventListener("click", action);
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));

const KEYS = { Home: go.first, ArrowLeft: go.previous, ArrowRight: go.next, End: go.last, Escape: go.back };
const LIST_KEYS = { ...KEYS, ArrowUp: go.previous, ArrowDown: go.next };
document.addEventListener("keydown", (event) => {
  const inList = event.target === byId("moves");
  const action = (inList ? LIST_KEYS : KEYS)[event.key];
  if (action === go.back && byId("back").hidden) return;
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
  if (!inList) bringIntoView();
});

document.addEventListener("click", (event) => {
  const chosen = event.target.closest("[data-step], [data-better]")?.dataset;
  if (chosen) {
    show(Number(chosen.step ?? chosen.better), better[chosen.better]);
    bringIntoView();
  } else if (event.target.closest("#chart")) {
    const { left, width } = byId("chart").getBoundingClientRect();
    show(Math.round(((event.clientX - left) / width) * last));
    bringIntoView();
  }
});

// Where part of the board is out of sight, a drag is for reaching it.
const pans = () => visualViewport.scale > 1.05 || byId("district").scrollWidth > byId("district").clientWidth;
let touched = null;
byId("board").addEventListener("touchstart", (event) => {
  touched = event.touches.length === 1 && !pans() ? event.touches[0] : null;
}, { passive: true });
byId("board").addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!touched) return;
  const across = end.clientX - touched.clientX;
  if (Math.abs(across) > Math.max(SWIPE, Math.abs(end.clientY - touched.clientY))) show(step - Math.sign(across));
});

const fromAddress = () => show(parseInt(location.hash.slice(1), 10) || 0);
addEventListener("hashchange", fromAddress);

// Paper cannot be stepped through, so it gets the last board rather than the deal.
let skipped = false;
function setPrinting(printing) {
  if (printing) byId("legend").open = true;
  if (printing ? step === 0 : skipped) {
    skipped = printing;
    show(printing ? last : 0);
  }
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches)); // for Safari on a phone

document.body.classList.add("scripted");
for (const control of document.querySelectorAll(".control")) control.hidden = false;
byId("no-script").hidden = true;
byId("legend").open = false;
byId("moves").tabIndex = 0;
fromAddress();
