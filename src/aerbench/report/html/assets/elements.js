"use strict";
// Every string reaches the page as a text node, and never as markup.

const byId = (id) => document.getElementById(id);
const { arms, episodes } = JSON.parse(byId("listing").textContent);

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const formats = [];

function figure(value, digits = 0) {
  if (typeof value !== "number") return "–";
  formats[digits] ??= new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return formats[digits].format(value);
}

const words = (name) => String(name).replaceAll("_", " ");
const warning = (text) => element("p", "warn", text);
const outcomeLabel = (episode) => element("span", `outcome ${episode.outcome}`, words(episode.outcome));

function armLabel(number) {
  const mark = arms[number].control ? [" ", element("span", "tag", "instrument check")] : [];
  return element("span", `arm c${number % 8}`, element("b", "", arms[number].name), mark);
}
