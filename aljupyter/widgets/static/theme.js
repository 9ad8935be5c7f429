/** Light or dark, as the page is. */

/**
 * By the color of the text, which every host sets, whatever it calls its themes.
 * @param {HTMLElement} root @param {() => void} changed @param {AbortSignal} signal
 */
export function followTheme(root, changed, signal) {
  const follow = () => {
    const [red, green, blue] =
      getComputedStyle(root)
        .color.match(/[\d.]+/g)
        ?.map(Number) ?? [];
    const theme = red + green + blue > 384 ? "dark" : "light";
    if (theme === root.dataset.theme) return;
    root.dataset.theme = theme;
    changed();
  };
  const [changes, attached] = [new MutationObserver(follow), new ResizeObserver(follow)];
  for (const page of [document.documentElement, document.body]) changes.observe(page, { attributes: true });
  attached.observe(root);
  document.addEventListener("load", follow, { capture: true, signal }); // A theme's style sheet.
  signal.addEventListener("abort", () => [changes, attached].forEach((one) => one.disconnect()));
}
