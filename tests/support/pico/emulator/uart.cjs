// The serial wire to the sensor, and the PL011 behaviour that rp2040js leaves out: time on the wire,
// interrupts at FIFO levels and on silence, requests for DMA, and bytes lost when the FIFO is full.
const BITS_PER_BYTE = 10;
const SILENCE_BITS = 32;
const FIFO_BYTES = 32;
const TRIGGER_BYTES = 4; // the level that MicroPython sets, both ways
const BAUD_TOLERANCE = 0.04;
const [DATA, FLAGS] = [0x00, 0x18];
const [BUSY, RX_EMPTY, TX_FULL, RX_FULL, TX_EMPTY] = [8, 16, 32, 64, 128];
const [RX_INTERRUPT, TX_INTERRUPT, SILENCE_INTERRUPT] = [16, 32, 64];

class Uart {
  constructor(chip, registers) {
    Object.assign(this, { chip, registers, received: [], outgoing: [], sent: [] });
    this.silence = chip.clock.createAlarm(() => this.interrupt(SILENCE_INTERRUPT, this.received.length > 0));
    this.byteSent = chip.clock.createAlarm(() => this.finishByte());
    const read = registers.readUint32.bind(registers);
    registers.readUint32 = (offset) => (offset === DATA ? this.read() : offset === FLAGS ? this.flags : read(offset));
    registers.onByte = (byte) => this.write(byte);
    registers.checkInterrupts = () =>
      chip.mcu.setInterrupt(registers.irq, (registers.interruptStatus & registers.interruptMask) !== 0);
  }

  get bitNanos() {
    return 1e9 / this.registers.baudRate;
  }

  get flags() {
    const [waiting, queued] = [this.received.length, this.outgoing.length];
    const receiver = waiting === 0 ? RX_EMPTY : waiting === FIFO_BYTES ? RX_FULL : 0;
    return receiver | (queued ? BUSY : TX_EMPTY) | (queued >= FIFO_BYTES ? TX_FULL : 0);
  }

  interrupt(bit, raised) {
    const { registers } = this;
    registers.interruptStatus = raised ? registers.interruptStatus | bit : registers.interruptStatus & ~bit;
    registers.checkInterrupts();
  }

  receive(byte, baud) {
    const garbled = Math.abs(baud / this.registers.baudRate - 1) > BAUD_TOLERANCE;
    if (this.received.length === FIFO_BYTES) this.chip.counters.lostBytes++;
    else if (this.received.push(garbled ? byte ^ 0xa5 : byte) === TRIGGER_BYTES) this.interrupt(RX_INTERRUPT, true);
    this.chip.mcu.dma.setDREQ(this.registers.dreq.rx);
    this.silence.schedule(Math.round(SILENCE_BITS * this.bitNanos));
  }

  read() {
    const byte = this.received.shift() ?? 0;
    if (this.received.length < TRIGGER_BYTES) this.interrupt(RX_INTERRUPT, false);
    if (this.received.length === 0) {
      this.interrupt(SILENCE_INTERRUPT, false);
      this.chip.mcu.dma.clearDREQ(this.registers.dreq.rx);
    }
    return byte;
  }

  write(byte) {
    if (this.outgoing.push(byte) === 1) this.startByte();
  }

  startByte() {
    this.byteSent.schedule(Math.round(BITS_PER_BYTE * this.bitNanos));
  }

  // A burst is reported when its last byte has left the wire.
  finishByte() {
    this.sent.push(this.outgoing.shift());
    if (this.outgoing.length === TRIGGER_BYTES) this.interrupt(TX_INTERRUPT, true);
    if (this.outgoing.length) this.startByte();
    else this.chip.report('uart', this.registers.baudRate, Buffer.from(this.sent.splice(0)).toString('base64'));
  }
}

class Wire {
  constructor(chip) {
    Object.assign(this, { chip, bursts: [], position: 0, freeAt: 0 });
    this.uarts = chip.mcu.uart.map((registers) => new Uart(chip, registers));
    this.arrival = chip.clock.createAlarm(() => this.deliver());
  }

  // Bytes for the board, which follow one another from `startNanos` or from when the wire is free.
  queue(startNanos, baud, data) {
    if (!data.length) return;
    const byteNanos = (BITS_PER_BYTE * 1e9) / baud;
    const start = Math.max(startNanos, this.freeAt, this.chip.clock.nanos);
    this.freeAt = start + data.length * byteNanos;
    if (this.bursts.push({ start, byteNanos, baud, data }) === 1) this.awaitByte();
  }

  awaitByte() {
    const [{ start, byteNanos }] = this.bursts;
    this.arrival.schedule(Math.max(0, Math.round(start + (this.position + 1) * byteNanos - this.chip.clock.nanos)));
  }

  deliver() {
    const [{ baud, data }] = this.bursts;
    for (const uart of this.uarts) if (uart.registers.enabled) uart.receive(data[this.position], baud);
    this.chip.counters.lastByteAt = this.chip.now;
    if (++this.position === data.length) {
      this.bursts.shift();
      this.position = 0;
    }
    if (this.bursts.length) this.awaitByte();
  }
}

module.exports = { Wire };
