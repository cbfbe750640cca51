// One page of a PDF: its image, the invisible words over it, and the marks between the two.

import { button, element } from "./dom.js";
import { loaded } from "./first-page.js";
import { WordIndex } from "./passages.js";

const TAG_HEIGHT = 13; // points
const IMAGE_TRIES = 6;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "100px serif";

/** Fetches JSON, or throws an error whose message is for people. */
export async function fetchJson(url, patience = 20) {
  const response = await fetch(url, { headers: { Accept: "application/json" } }).catch(() => null);
  if (!response) throw new Error("The server cannot be reached.");
  const body = await response.json().catch(() => null); // also of a refusal, or its request would stay open
  if (response.status === 429 && patience) {
    await new Promise((resolve) => setTimeout(resolve, 300 + 1200 * Math.random()));
    return fetchJson(url, patience - 1);
  }
  if (!response.ok) throw new Error(body?.message ?? `The server answered with error ${response.status}.`);
  return body;
}

/** A busy server turns pictures of regions away for a moment, which `fetchJson` waits out. */
export function retryRegions() {
  const retry = (image) => {
    if (!image.matches?.("img.region:not([data-retried])")) return;
    image.dataset.retried = "";
    fetchJson(image.src).then(
      () => image.setAttribute("src", image.src),
      () => image.remove(),
    );
  };
  document.addEventListener("error", ({ target }) => retry(target), true);
  [...document.images].filter((image) => image.complete && !image.naturalWidth).forEach(retry);
}

export class Page {
  words = null; // once fetched: {text, left, top, right, bottom, line}, in points
  #marks = new Map(); // kind -> a function from this page to [{span, className, tag}]
  #fetching = null;
  #width = 0;
  #drawing = null;

  constructor(number, [width, height], url) {
    Object.assign(this, { number, width, height, url });
    this.image = element("img", { alt: "", draggable: false, hidden: true });
    this.markLayer = element("div", { className: "pdf-marks", ariaHidden: "true" });
    this.textLayer = element("div", { className: "pdf-text" });
    this.problem = element("p", { className: "pdf-problem", hidden: true });
    this.element = element("div", { className: "pdf-page", role: "group", ariaLabel: `Page ${number}` });
    this.element.append(this.image, this.markLayer, this.textLayer, this.problem);
    this.element.dataset.number = number;
    this.element.style.aspectRatio = `${width} / ${height}`;
  }

  /** Takes over an image that came with the HTML. */
  adopt(image) {
    this.#put(image);
    this.#drawing = this.#drawImage(Number(new URL(image.src).searchParams.get("width")), image);
  }

  /** Shows the page with an image `width` pixels wide, unless it has a sharper one. Resolves when that is over. */
  async show(width) {
    this.problem.hidden = true;
    if (width > this.#width) {
      this.#drawing = this.#drawImage(width, element("img", { src: `${this.url}image/?width=${width}` }));
    }
    try {
      await this.fetchWords();
    } catch (error) {
      return this.#fail(error.message);
    }
    if (!this.textLayer.hasChildNodes()) this.textLayer.append(...this.words.map((word) => this.#span(word)));
    await this.#drawing;
  }

  /** Frees what a page far out of view holds. */
  release() {
    if (getSelection().containsNode(this.textLayer, true)) return;
    this.image.hidden = true;
    this.image.removeAttribute("src");
    this.textLayer.replaceChildren();
    this.#width = 0;
  }

  fetchWords() {
    this.#fetching ??= fetchJson(`${this.url}words/`).then(
      ({ lines }) => {
        this.words = lines.flatMap((words, line) =>
          words.map(([text, left, top, right, bottom]) => ({ text, left, top, right, bottom, line })),
        );
        this.index = new WordIndex(this.words.map((word) => word.text));
        this.#draw();
      },
      (error) => {
        this.#fetching = null;
        throw error;
      },
    );
    return this.#fetching;
  }

  /** A coarser image stays until this one is here, and also if it never comes. */
  async #drawImage(width, image) {
    this.#width = width;
    let reason = null;
    for (let tries = 0; tries < IMAGE_TRIES && reason === null; tries++) {
      const isLoaded = await loaded(image);
      if (width !== this.#width) return;
      if (isLoaded) return this.#put(image);
      image.hidden = true;
      // An image does not say why it failed. Asking again gives the reason, or waits out a busy server.
      reason = await fetchJson(image.src).then(
        () => null,
        (error) => error.message,
      );
      if (width !== this.#width) return;
      if (reason === null) image = element("img", { src: image.src });
    }
    this.#width = 0;
    if (this.image.hidden) this.#fail(reason ?? "");
  }

  #put(image) {
    if (image !== this.image) this.image.replaceWith(image);
    this.image = Object.assign(image, { alt: "", draggable: false });
  }

  #fail(message) {
    const again = button("Try again", () => this.element.dispatchEvent(new Event("page:retry", { bubbles: true })));
    this.problem.replaceChildren(`Page ${this.number} did not load. ${message} `, again);
    this.problem.hidden = false;
  }

  #span({ text, left, top, right, bottom }) {
    const span = element("span", {}, `${text} `);
    const size = Math.max(1, Math.min(bottom - top, 40));
    span.style.left = `${(100 * left) / this.width}%`;
    span.style.top = `${(100 * top) / this.height}%`;
    span.style.fontSize = `${(100 * size) / this.width}cqw`;
    span.style.transform = `scaleX(${(right - left) / ((ruler.measureText(text).width * size) / 100 || 1)})`;
    return span;
  }

  /** Sets one kind of mark. `place` is called once the words are here; null takes the marks away. */
  mark(kind, place) {
    if (!place && !this.#marks.delete(kind)) return;
    if (place) this.#marks.set(kind, place);
    this.#draw();
  }

  #draw() {
    if (!this.words) return;
    const marks = [...this.#marks.values()].flatMap((place) => place(this));
    const tagged = { left: -Infinity, right: -Infinity }; // how far down each margin is taken
    const drawn = [];
    for (const { span, className, tag } of marks.sort((a, b) => (a.span[0] ?? 0) - (b.span[0] ?? 0))) {
      const boxes = this.boxes(span);
      for (const box of boxes) {
        drawn.push(element("mark", { className: Array.isArray(span) ? className : `${className} boxed` }));
        this.position(drawn.at(-1), box);
      }
      if (!tag || !boxes.length) continue;
      const side = boxes[0].left < this.width / 2 ? "left" : "right";
      const top = Math.abs(boxes[0].top - tagged[side]) < TAG_HEIGHT ? tagged[side] + TAG_HEIGHT : boxes[0].top;
      tagged[side] = top;
      drawn.push(element("span", { className: `pdf-tag ${className}` }, tag));
      Object.assign(drawn.at(-1).style, { [side]: "2%", top: `${(100 * top) / this.height}%` });
    }
    this.markLayer.replaceChildren(...drawn);
  }

  /** Lays an element over a box of the page. */
  position({ style }, { left, top, right, bottom }) {
    const [across, down] = [this.width, this.height].map((side) => (points) => `${(100 * points) / side}%`);
    const size = { width: across(right - left + 2), height: down(bottom - top) };
    Object.assign(style, { left: across(left - 1), top: down(top), ...size });
  }

  /** One box for each line that the span touches. A region's span is its box. */
  boxes(span) {
    if (!Array.isArray(span)) return [span];
    const [first, last] = span;
    const boxes = [];
    for (const word of this.words.slice(first, last + 1)) {
      const box = boxes.at(-1);
      if (box?.line !== word.line) boxes.push({ ...word });
      else {
        for (const side of ["left", "top"]) box[side] = Math.min(box[side], word[side]);
        for (const side of ["right", "bottom"]) box[side] = Math.max(box[side], word[side]);
      }
    }
    return boxes;
  }

  /** The page's point nearest to a point of the window. */
  pointAt({ clientX, clientY }) {
    const { left, top, width } = this.element.getBoundingClientRect();
    const within = (offset, side) => Math.min(side, Math.max(0, (offset * this.width) / width));
    return [within(clientX - left, this.width), within(clientY - top, this.height)];
  }

  /** The word nearest to a point of the window, and how far from it the point is, in points. */
  wordAt(clientX, clientY) {
    if (!this.textLayer.hasChildNodes()) return null;
    const [x, y] = this.pointAt({ clientX, clientY });
    const across = (box) => Math.max(box.left - x, x - box.right, 0);
    const down = (box) => Math.max(box.top - y, y - box.bottom, 0);
    const nearest = (boxes, distance) => boxes.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    // Beside a short line, that line is meant, but not a line at the same height in the other column.
    const middle = this.width / 2;
    const opposite = (box) => (x < middle ? box.left > middle : box.right < middle);
    const under = this.words.findLast((box) => across(box) + down(box) === 0);
    const lines = this.boxes([0, this.words.length - 1]);
    const row = under ?? nearest(lines, (box) => down(box) + across(box) * (opposite(box) ? 20 : 0.02));
    const word = nearest(
      this.words.filter(({ line }) => line === row.line),
      (box) => across(box) + down(box),
    );
    return { page: this, position: this.words.indexOf(word), distance: across(word) + down(word) };
  }
}
