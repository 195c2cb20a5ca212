// The site's requests: by XMLHttpRequest as on the live site, or by fetch.

localStorage.userToken = JSON.stringify({ value: "the-sites-own-token" });
const headers = {
  Authorization: `Bearer ${JSON.parse(localStorage.userToken).value}`,
  "x-client-version": "1.8.0",
};

/** `onText` gets the whole response so far. Resolves with how the request ended. */
export function request(path, data, onText, signal) {
  const send = window.usesFetch ? byFetch : byXhr;
  const body = data && JSON.stringify(data);
  return send(data ? "POST" : "GET", `/api/v0/chat/${path}`, body, onText, signal);
}

export async function envelope(path, data) {
  let text = "";
  await request(path, data, (soFar) => {
    text = soFar;
  });
  return JSON.parse(text).data.biz_data;
}

function byXhr(method, url, body, onText, signal) {
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    for (const header of Object.entries(headers)) xhr.setRequestHeader(...header);
    xhr.onreadystatechange = () => xhr.responseText && onText(xhr.responseText);
    xhr.onload = xhr.onabort = xhr.onerror = ({ type }) => resolve(type);
    signal?.addEventListener("abort", () => xhr.abort());
    xhr.send(body);
  });
}

async function byFetch(method, url, body, onText, signal) {
  try {
    const response = await fetch(url, { method, headers, body, signal });
    let text = "";
    const decoder = new TextDecoder();
    for await (const bytes of response.body) {
      text += decoder.decode(bytes, { stream: true });
      onText(text);
    }
    return "load";
  } catch {
    return signal?.aborted ? "abort" : "error";
  }
}
