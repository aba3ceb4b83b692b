"""A UART for the RP2040 that receives by DMA.

machine.UART takes an interrupt every three bytes and reads the clock for every byte that it hands over. At
921600 baud that is a quarter of the processor, which extraction needs. Here one DMA channel fills a ring and
a second sends it back to the start. A reader that falls a whole ring behind loses bytes, and checksums fail.
"""

from array import array
from typing import Any

import machine

from sensor_drivers.viper import const, micropython, ptr8

RING_BYTES = const(4096)  # 44 ms at 921600 baud: how far the sink and `idle` may fall behind the wire
SMALLEST_BUFFER_BYTES = const(32)

# From the RP2040 datasheet
UART0_ADDRESS = const(0x40034000)
UART_STRIDE = const(0x4000)
INTERRUPT_MASK_CLEAR = const(0x3038)  # UARTIMSC, through the alias that clears bits
RECEIVE_INTERRUPTS = const(0x50)
DMA_CONTROL = const(0x48)
RECEIVE_BY_DMA = const(1)
UART0_RECEIVE_REQUEST = const(21)
WRITE_ADDRESS_TRIGGER = const(11)  # a channel's AL2_WRITE_ADDR_TRIG, in words


@micropython.viper
def copy_from_ring(count: int, buffer: ptr8, ring: ptr8, position: int) -> int:
    """Returns the position after the bytes copied. Counting down keeps the loops in registers."""
    end = (position + count) % RING_BYTES
    before_wrap = RING_BYTES - position
    while count > before_wrap:
        count -= 1
        buffer[count] = ring[count - before_wrap]
    while count:
        count -= 1
        buffer[count] = ring[count + position]
    return end


class DmaUart:
    """Call `deinit` before dropping it, or the channels go on writing to freed memory."""

    def __init__(self, number: int, tx: machine.Pin, rx: machine.Pin) -> None:
        import rp2  # not kept, so that its heap can be freed

        self.ring = bytearray(RING_BYTES)
        self.uart = machine.UART(
            number, tx=tx, rx=rx, rxbuf=SMALLEST_BUFFER_BYTES, txbuf=SMALLEST_BUFFER_BYTES
        )
        self.write = self.uart.write
        self.number = number
        self.filler: Any = rp2.DMA()  # the stubs lack its registers
        self.rewinder: Any = rp2.DMA()
        self.ring_address = array("I", (0,))
        self.position = 0

    def init(self, *, baudrate: int) -> None:
        filler, rewinder = self.filler, self.rewinder
        self._stop()
        self.uart.init(baudrate=baudrate)
        address = UART0_ADDRESS + self.number * UART_STRIDE
        machine.mem32[address + INTERRUPT_MASK_CLEAR] = RECEIVE_INTERRUPTS
        machine.mem32[address + DMA_CONTROL] = RECEIVE_BY_DMA
        request = UART0_RECEIVE_REQUEST + 2 * self.number
        paced = filler.pack_ctrl(size=0, inc_read=False, treq_sel=request, chain_to=rewinder.channel)
        filler.config(read=address, write=self.ring, count=RING_BYTES, ctrl=paced)
        self.ring_address[0] = filler.write
        rewinder.config(
            read=self.ring_address,
            write=filler.registers[WRITE_ADDRESS_TRIGGER:],
            count=1,
            ctrl=rewinder.pack_ctrl(inc_read=False, inc_write=False),
            trigger=True,
        )
        self.position = 0

    def any(self) -> int:
        count: int = self.filler.count  # falls from RING_BYTES, as each write completes
        return (2 * RING_BYTES - count - self.position) % RING_BYTES

    def readinto(self, buffer: bytearray, count: int) -> int:
        """Ask for no more than `any` has reported."""
        self.position = copy_from_ring(count, buffer, self.ring, self.position)
        return count

    def deinit(self) -> None:
        self._stop()
        self.uart.deinit()

    def _stop(self) -> None:
        for channel in (self.rewinder, self.filler):
            channel.ctrl = channel.pack_ctrl(enable=False)
            channel.active(False)
