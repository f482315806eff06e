const GOODBYE = 4000; // the server's close code for "do not come back"

/**
 * @param {string} path
 * @param {{ open: () => void, message: (message: any) => void, dropped: () => void }} on
 */
export function connect(path, on) {
  const socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${path}`);
  socket.onopen = on.open;
  socket.onmessage = (event) => on.message(JSON.parse(event.data));
  socket.onclose = (event) => event.code === GOODBYE || on.dropped();
  return {
    /** @param {object} message */
    send(message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close() {
      socket.onclose = socket.onmessage = null;
      socket.close();
    },
  };
}
