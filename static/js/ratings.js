// The page on which a chair checks how a ratings file is read.

// The server remembers the choices. After a posted form, a reload or Back would send older ones again.
history.replaceState(null, "", location.href);

// With a long checklist the page holds its options once, and each menu takes them when it is first used.
for (const use of ["focusin", "pointerdown"]) {
  document.addEventListener(use, ({ target: menu }) => {
    if (!menu.matches("select[data-options]")) return;
    const chosen = menu.value;
    menu.querySelector("[data-stand-in]")?.remove();
    menu.append(document.getElementById(menu.dataset.options).content.cloneNode(true));
    menu.value = chosen;
    delete menu.dataset.options;
  });
}
