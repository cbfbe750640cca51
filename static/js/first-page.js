// A paper's first page comes with the HTML. What would compete with it waits, and the next paper's is fetched ahead.

/** Resolves to whether the image could be loaded. */
export function loaded(image) {
  return new Promise((resolve) => {
    const settle = () => resolve(image.naturalWidth > 0);
    if (image.complete) return settle();
    for (const name of ["load", "error"]) image.addEventListener(name, settle, { once: true });
  });
}

const PATIENCE = 3000; // milliseconds; a page that is heavy to draw holds nothing up for longer

/** Resolves when the work is over, or has taken too long to wait for. */
export const givenTime = (work) => Promise.race([work, new Promise((resolve) => setTimeout(resolve, PATIENCE))]);

export const firstPage = document.querySelector("[data-first-page]");

/** Resolves once the first page is shown or has failed, and at once if there is no PDF. */
export const afterFirstPage = givenTime(firstPage && loaded(firstPage));

// When a team starts together, everybody's first page comes before what waits for these two.
const later = (milliseconds) => afterFirstPage.then(() => new Promise((resolve) => setTimeout(resolve, milliseconds)));

const first = (name) => new Promise((resolve) => addEventListener(name, resolve, { once: true, capture: true }));

/** For what helps with a paper once its reader has had a first look at it, or sets to work. */
export const afterFirstLook = Promise.race([later(firstPage ? 1000 : 0), first("keydown"), first("pointerdown")]);

/** For what is not in view yet. */
export const atLeisure = later(2000);

/** Puts the next paper's first page into the browser's cache. `url` tells where it is. */
export async function fetchAhead(url) {
  const options = { headers: { Accept: "application/json" }, priority: "low" };
  await atLeisure;
  try {
    const { image } = await (await fetch(url, options)).json();
    if (image) await (await fetch(image, options)).blob();
  } catch {
    // It then comes when its paper is opened.
  }
}
