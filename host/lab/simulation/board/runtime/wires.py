"""The messages between a simulated board's process and the bench that it sits on."""

MESSAGE = "<Bii"  # kind and two numbers; short enough that a pipe never splits one
MESSAGE_BYTES = 9

# Both ways.
LEVEL = 0  # with a pin's number and its level
ECHO = 1  # the board repeats it, once it has acted on all that came before
BAUD = 2  # the bench repeats it, once the sensor's port runs at that rate
# The bench answers each of these in kind, with the clock chip's acknowledgement or its byte.
I2C_START = 7  # with the address and the register
I2C_READ = 8
I2C_WRITE = 9

# To the bench.
FEED = 3

# To the board.
SKIP = 4
HANG = 5
CRASH = 6
PIO_WORD = 10  # what the reader's state machine pushes

LOOSE = -1  # the level of a pin that nothing holds
RESET_STATUS = 70
PICO_W_BLOCKS = 212
EMPTY_PICO_W = (4096, 4096, PICO_W_BLOCKS, PICO_W_BLOCKS)  # what `statvfs` says where the flash is a folder
