const GOODBYE = 4000; // After this close code, the page must not reconnect.
const OPENING_MS = 10000;
const SILENCE_MS = 5000; // The server pings every two seconds.

/**
 * `dropped` is called once, when the connection closes or falls silent.
 * @param {string} path
 * @param {{ open: () => void, message: (message: any) => void, dropped: () => void }} on
 */
export function connect(path, on) {
  const socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${path}`);
  let watchdog = setTimeout(drop, OPENING_MS);

  /** @param {object} message */
  function send(message) {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  }
  function close() {
    clearTimeout(watchdog);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  }
  function drop() {
    close();
    on.dropped();
  }

  socket.onopen = on.open;
  socket.onclose = (event) => (event.code === GOODBYE ? close() : drop());
  socket.onmessage = (event) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(drop, SILENCE_MS);
    const message = JSON.parse(event.data);
    if (message.type === "ping") send({ type: "pong" });
    else on.message(message);
  };
  return { send, close };
}
