"""A door with stand-ins for its pins and its sensor. Runs on CPython and on MicroPython."""

from device import door
from device.access.clock import Clock
from device.formats.capture import MAX_TOUCH_BYTES
from device.formats.settings import DEFAULTS
from device.formats.template import TEMPLATE_BYTES, USABLE
from device.spare import CAPTURES_AT
from sensor_drivers.ticks import ticks_add

KEY = bytes(range(32))
PICO_W_BLOCKS = 212
SURE_MATCH = 20_000
SPARE_BYTES = CAPTURES_AT + MAX_TOUCH_BYTES  # all that is borrowed from the recognizer


class Ticks:
    """Starts just short of the wrap."""

    now = ticks_add(0, -2000)

    @classmethod
    def read(cls):
        return cls.now


class Panel:
    pressed = is_open = tampered = unlocked = False

    def __init__(self):
        self.signals = []
        self.openings = 0

    def sample(self):
        pass

    def signal(self, signal):
        self.signals = self.signals[-3:] + [signal]

    def drive(self, elapsed_ms, unlocked, locked_out, held_open):
        self.openings += unlocked and not self.unlocked
        self.unlocked = unlocked


class OpticalModule:
    has_minutiae = True
    layout = 0
    sends = 1  # the layout of its next file


class Reader:
    """Gives one capture, when `image` or `minutiae` has been set."""

    health = signal = 0
    is_captured = is_held = False
    sensor = None
    reads = ""  # the latest: i for an image, m for minutiae
    image = minutiae = None
    size = (256, 288, 4, 500)

    def __init__(self):
        self.line = Line()

    def poll(self):
        self.is_captured = bool(self.image or self.minutiae)
        self.capture, self.image, self.minutiae = (self.image, self.minutiae), None, None
        return self.is_captured

    def read_image(self, sink):
        self.reads = self.reads[-1:] + "i"
        image = self.capture[0]
        if image:
            sink.begin_image(*self.size)
            sink.feed(image, len(image))
        return bool(image)

    def read_minutiae(self, points):
        self.reads = self.reads[-1:] + "m"
        self.sensor.layout = self.sensor.sends
        minutiae = self.capture[1]
        if not minutiae:
            return -1
        points[: len(minutiae)] = minutiae
        return len(minutiae) // 4

    def settle(self, has_ridges):
        return has_ridges

    def show(self, signal):
        self.signal = signal


class Line:
    port = None
    baud = 115_200
    idle = None


class Receiver:
    def __init__(self):
        self.frames = []

    def drain(self):
        pass

    def take(self):
        return self.frames.pop(0) if self.frames else None


class ExactRecognizer:
    """An "image" is a verdict and a template, and matches only that very template."""

    best_score = SURE_MATCH
    look = None

    def __init__(self):
        self.buffer = bytearray(TEMPLATE_BYTES)
        self.phases = bytearray()
        self.spare = memoryview(bytearray(SPARE_BYTES))

    def begin_image(self, *size):
        pass

    def feed(self, data, count):
        self.verdict, self.probe = data[0], data[1 : 1 + TEMPLATE_BYTES]

    def finish_image(self):
        return self.verdict

    def export(self):
        return self.probe

    def search(self, count, read, *_):
        for index in range(count):
            read(index, self.buffer)
            if self.buffer == self.probe:
                return index
        return -1


class StandInDoor:
    scans = 0
    send_card = None

    def __init__(self, aes, root="", settings=None, recognizer=None, chip=None, blocks=PICO_W_BLOCKS):
        self.recognizer = recognizer or ExactRecognizer()
        self.parts = aes, root, chip, blocks
        self.settings = dict(DEFAULTS, key=KEY.hex(), salt="salt")
        self.settings.update(settings or {})
        self.panel = Panel()
        self.boot()

    def boot(self):
        aes, root, chip, blocks = self.parts
        self.reader = Reader()
        self.receiver = Receiver() if self.settings["reader"] else None
        self.panel.unlocked = False
        board = self.settings, self.panel, Clock(chip), self.recognizer, lambda idle: self.reader
        self.door = door.Door(*board + (self.send_card, aes, root, blocks, bool, self.receiver))
        self.wait(10)

    def wait(self, duration_ms):
        Ticks.now = ticks_add(Ticks.now, duration_ms)
        self.door.turn()

    def settle(self):
        """Let the work in the background finish."""
        while self.door.turn():
            pass

    def touch(self, template, verdict=USABLE):
        """A scan like none before it."""
        StandInDoor.scans += 1
        self.replay(bytearray([verdict]) + template + str(StandInDoor.scans).encode())

    def send(self, *frames):
        """From the card reader."""
        for frame in frames:
            self.receiver.frames.append(frame)
            self.door.turn()

    def replay(self, image):
        self.last_image = self.reader.image = image
        self.door.turn()


def replay_requests(path, ask):
    """Repeat a flash that `write_flashes` saved."""
    with open(path) as lines:
        for line in lines:
            operation, _, body = line.strip().partition(" ")
            ask(int(operation), bytes.fromhex(body))
