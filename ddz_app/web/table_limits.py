"""The limits of the table's server. docs/reference/table.md states them."""

MAX_TABLES = 500
SEARCHING_TABLES_A_WORKER = 10  # A search takes about a tenth of the pause before a robot's move.
HUNG_SEARCH_SECONDS = 300
PAGE_CONNECTIONS = 200  # These sockets are reserved for HTTP, so a full server can still serve the page.
MAX_STALLED_CALLS = 256  # A robot is not called while this many of its calls have not returned.
MAX_MESSAGE_BYTES = 4096  # A larger message gets an error.
MAX_FRAME_BYTES = 1 << 16  # A larger frame closes the connection without being read.
MESSAGES_PER_SECOND, MESSAGE_BURST = 20, 100
MAX_UNSENT = 500  # A client is disconnected when more messages than this wait for it.
MAX_NAME = 16
FIRST_MESSAGE_SECONDS = 30
SILENT_SECONDS = 3600  # A connection is closed after this long without a message.
EMPTY_TABLE_SECONDS = 600  # An empty table is freed after this long.
WANTED_TABLE_SECONDS = 60  # It is freed this soon if another table needs its place.
MAX_WAITING = 8  # This many people may wait in line at one table.
PING_SECONDS, QUIET_SECONDS, LOST_SECONDS = 2.0, 3.0, 6.0
MAX_UPLOAD_BYTES = 2 << 20  # This is about 3,000 games.
REQUESTS_PER_SECOND = 1000  # This counts the HTTP requests from one address.
GAMES_A_PAGE = 50
