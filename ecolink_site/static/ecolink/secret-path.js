// Lets a plain link to /admin/ reach the secret path under which this browser is signed in.
// Unlike a cookie, local storage belongs to one port.
(() => {
  const KEY = "ecolink.path";
  const current = location.pathname.match(/^\/~[0-9a-f]+(?=\/)/)?.[0];
  const onward = document.currentScript?.dataset.onward;
  const known = localStorage.getItem(KEY);
  if (current) {
    localStorage.setItem(KEY, current);
  } else if (known && onward) {
    // Forgotten until it proves right, so that a path from an earlier data folder is tried once.
    localStorage.removeItem(KEY);
    location.replace(known + onward + location.hash);
  }
})();
