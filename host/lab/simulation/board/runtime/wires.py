"""The messages between a simulated board's process and the bench that it sits on."""

MESSAGE = "<Biq"  # kind and two numbers; short enough that a pipe never splits one
MESSAGE_BYTES = 13

# Both ways. The board sends a pin's number and level with the time, as microseconds * 2 + level.
LEVEL = 0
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

RESET_STATUS = 70
PICO_W_BLOCKS = 212
