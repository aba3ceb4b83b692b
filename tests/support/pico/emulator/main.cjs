// Runs the emulated Pico in lockstep with pico.py: one JSON request a line in, one JSON report a line out.
// Emulated time stands still between requests, so results do not depend on the computer's speed or load.
// Usage: node main.cjs BOOT_ROM FLASH_IMAGE. Times on the pipe are milliseconds since power-on.
const fs = require('node:fs');
const readline = require('node:readline');
const { Chip } = require('./chip.cjs');

const [bootRom, flash] = process.argv.slice(2).map((file) => fs.readFileSync(file));
let chip = new Chip(bootRom, flash);

function serve(request) {
  if (request.power_cycle) chip = chip.restarted(false);
  for (const [pin, level] of request.drive) chip.pins.drive(pin, level);
  for (const [at, pin, level] of request.drive_at) chip.pins.driveAt(at, pin, level);
  for (const [at, baud, data] of request.uart) chip.wire.queue(chip.nanosAt(at), baud, Buffer.from(data, 'base64'));
  if ('i2c' in request) chip.counters.i2c = request.i2c;
  chip.usb.send(Buffer.from(request.usb, 'base64'));

  const events = chip.run(chip.nanosAt(request.until));
  if (chip.resetting) chip = chip.restarted(true);
  return {
    now: chip.now,
    events,
    usb: chip.usb.take().toString('base64'),
    lost_bytes: chip.counters.lostBytes,
    last_byte_at: chip.counters.lastByteAt,
    peak_heap_bytes: chip.heap.peakBytes,
    functions: request.read_functions ? chip.mcu.gpio.map((pin) => pin.functionSelect) : null,
    profile: request.read_profile ? chip.takeProfile() : null,
    flash: request.read_flash ? Buffer.from(chip.flash).toString('base64') : null,
  };
}

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  process.stdout.write(JSON.stringify(serve(JSON.parse(line))) + '\n');
});
