// An RP2040 at 125 MHz from one reset to the next: rp2040js, with what it lacks to run a door.
const { Simulator } = require('rp2040js');
const { Heap } = require('./heap.cjs');
const { attachRegisters } = require('./i2c.cjs');
const { Pins } = require('./pins.cjs');
const { shortCut } = require('./thumb.cjs');
const { Wire } = require('./uart.cjs');
const { Usb } = require('./usb.cjs');

const CYCLE_NS = 8;
const FLASH = 0x10000000;
const FLASH_BYTES = 2 << 20;
const RAM = 0x20000000;
const WATCHDOG = 0x40058;
const WATCHDOG_LOAD = 0x04;
const RING_OSCILLATOR = 0x40060;
const OSCILLATOR_STATUS = 0x18;
const STABLE_AND_ENABLED = 0x80001000;
const ROM_FUNCTION_TABLE = 0x14;
const HARD_FAULT = 3;
const INSTRUCTIONS_PER_SAMPLE = 499; // of the heap and the program counter; prime, to fall in step with no loop

// Typical times of the Pico's W25Q16JV flash. MicroPython spends them with interrupts off.
const ERASE_NS_PER_BYTE = 45e6 / 4096;
const PROGRAM_NS_PER_BYTE = 0.4e6 / 256;

class Chip {
  constructor(bootRom, flash, startMs = 0, counters = { lostBytes: 0, lastByteAt: 0, random: 1 }) {
    Object.assign(this, { bootRom, startMs, counters });
    Object.assign(this, { events: [], profile: new Map(), stopped: false, resetting: false });
    const { rp2040: mcu, clock } = new Simulator();
    Object.assign(this, { mcu, clock, flash: mcu.flash.subarray(0, FLASH_BYTES) });
    const ignore = () => {};
    mcu.logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
    mcu.onBreak = () => this.report('fault', 'breakpoint or panic');
    mcu.loadBootrom(new Uint32Array(Uint8Array.from(bootRom).buffer));
    this.flash.set(flash);
    mcu.core.PC = FLASH;

    this.heap = new Heap(mcu);
    [this.erase, this.program] = [this.romFunction('RE'), this.romFunction('RP')];
    this.shortCut = process.env.PLAIN_RP2040JS ? () => 0 : shortCut(mcu, this.heap, [this.erase, this.program]);
    this.pins = new Pins(this);
    this.wire = new Wire(this);
    this.usb = new Usb(this);
    for (const bus of mcu.i2c) attachRegisters(bus, () => counters.i2c);
    this.watchMemory();
    this.watchWatchdog();
    this.supplyRandomBits();
  }

  get now() {
    return this.startMs + this.clock.nanos / 1e6;
  }

  nanosAt(ms) {
    return Math.ceil((ms - this.startMs) * 1e6);
  }

  record(kind, ...details) {
    this.events.push([this.now, kind, ...details]);
  }

  // An event that the other side may want to answer at once.
  report(kind, ...details) {
    this.record(kind, ...details);
    this.stopped = true;
  }

  restarted(byWatchdog) {
    const next = new Chip(this.bootRom, this.flash, this.now, this.counters);
    for (const [pin, level] of this.pins.driven) next.pins.drive(pin, level);
    if (byWatchdog) {
      const { reason, scratchData } = this.mcu.peripherals[WATCHDOG];
      Object.assign(next.mcu.peripherals[WATCHDOG], { reason, scratchData });
    }
    next.record('reset');
    return next;
  }

  // Runs until the time or a report. Returns the events since the last run.
  run(untilNanos) {
    const { clock, heap } = this;
    const { core } = this.mcu;
    const deadline = clock.createAlarm(() => (this.stopped = true));
    deadline.schedule(Math.max(0, untilNanos - clock.nanos));
    this.stopped = false;
    while (!this.stopped) {
      const cyclesBefore = core.cycles;
      for (let left = INSTRUCTIONS_PER_SAMPLE; left > 0 && !this.stopped; ) left -= this.step(left);
      heap.check();
      this.sample(core.PC, core.cycles - cyclesBefore);
      if (core.IPSR === HARD_FAULT) this.report('fault', 'hard fault');
    }
    deadline.cancel();
    return this.events.splice(0);
  }

  // Sleeps until the next alarm, or executes up to `limit` instructions but none past it. Returns their number.
  step(limit) {
    const { clock } = this;
    const { core } = this.mcu;
    const pc = core.registers[15];
    if (core.waiting) clock.tick(clock.nanosToNextAlarm);
    else if (pc === this.erase || pc === this.program) this.writeFlash(pc === this.erase);
    else {
      const before = core.cycles;
      const cycleLimit = Math.min(Math.ceil(clock.nanosToNextAlarm / CYCLE_NS), 1e6) | 0;
      const count = core.interruptsUpdated ? 0 : this.shortCut(limit, cycleLimit);
      if (!count) core.executeInstruction();
      clock.tick((core.cycles - before) * CYCLE_NS);
      return count || 1;
    }
    return 1;
  }

  // Viper code lies in the heap. All else is MicroPython itself, and is counted under address 0.
  sample(pc, cycles) {
    const address = this.heap.pool && pc >= this.heap.pool ? pc : 0;
    this.profile.set(address, (this.profile.get(address) ?? 0) + (cycles * CYCLE_NS) / 1e6);
  }

  takeProfile() {
    const samples = [...this.profile];
    this.profile.clear();
    return samples;
  }

  romFunction(code) {
    const { mcu } = this;
    let entry = mcu.readUint16(ROM_FUNCTION_TABLE);
    while (mcu.readUint16(entry) !== Buffer.from(code).readUInt16LE()) entry += 4;
    return mcu.readUint16(entry + 2) & ~1;
  }

  // Stands in for the boot ROM's flash_range_erase(offset, count) and flash_range_program(offset, data, count).
  writeFlash(isErase) {
    const { core } = this.mcu;
    const [offset, second, third] = core.registers;
    this.record(isErase ? 'erase' : 'program');
    if (isErase) this.flash.fill(0xff, offset, offset + second);
    else for (let i = 0; i < third; i++) this.flash[offset + i] &= this.mcu.readUint8(second + i);
    core.PC = core.LR & ~1;
    this.clock.tick(Math.round(isErase ? second * ERASE_NS_PER_BYTE : third * PROGRAM_NS_PER_BYTE));
  }

  // A Cortex-M0+ faults on an unaligned access, where rp2040js carries on. RAM also gets a short cut.
  watchMemory() {
    const { mcu } = this;
    const { core, sramView } = mcu;
    const ramBytes = mcu.sram.length;
    const unaligned = (address) => this.report('fault', `unaligned access to 0x${address.toString(16)}`);
    core.readUint32 = (address) => {
      if (address & 3) unaligned(address);
      const offset = (address - RAM) | 0;
      return offset >= 0 && offset < ramBytes ? sramView.getUint32(offset, true) : mcu.readUint32(address);
    };
    core.writeUint32 = (address, value) => {
      if (address & 3) unaligned(address);
      const offset = (address - RAM) | 0;
      if (offset >= 0 && offset < ramBytes) sramView.setUint32(offset, value, true);
      else mcu.writeUint32(address, value);
    };
    core.readUint16 = (address) => {
      if (address & 1) unaligned(address);
      return mcu.readUint16(address);
    };
    core.writeUint16 = (address, value) => {
      if (address & 1) unaligned(address);
      mcu.writeUint16(address, value);
    };
    core.writeUint8 = (address, value) => {
      this.heap.noteWrite(address);
      mcu.writeUint8(address, value);
    };
  }

  watchWatchdog() {
    const watchdog = this.mcu.peripherals[WATCHDOG];
    const write = watchdog.writeUint32.bind(watchdog);
    watchdog.writeUint32 = (offset, value) => {
      if (offset === WATCHDOG_LOAD) this.record('feed');
      write(offset, value);
    };
    watchdog.onWatchdogTrigger = () => {
      watchdog.alarm.enable = false;
      this.stopped = this.resetting = true;
    };
  }

  // os.urandom reads the ring oscillator, and from 1.28 MicroPython checks that it runs.
  // A xorshift sequence keeps runs repeatable.
  supplyRandomBits() {
    const { counters } = this;
    this.mcu.peripherals[RING_OSCILLATOR].readUint32 = (offset) => {
      if (offset === OSCILLATOR_STATUS) return STABLE_AND_ENABLED;
      counters.random ^= counters.random << 13;
      counters.random ^= counters.random >>> 17;
      counters.random ^= counters.random << 5;
      return counters.random & 1;
    };
  }
}

module.exports = { Chip };
