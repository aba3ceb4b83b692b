// The computer's end of the USB serial port.
const { USBCDC } = require('rp2040js');

const PACKET_MICROS = 53; // full speed carries at most 19 bulk packets a millisecond
const SETTLE_NANOS = 1e6;

class Usb {
  constructor(chip) {
    Object.assign(this, { controller: chip.mcu.usbCtrl, unsent: Buffer.alloc(0), received: [], request: null });
    const port = new USBCDC(this.controller);
    const flush = chip.clock.createAlarm(() => (chip.stopped = true));
    port.onSerialData = (data) => {
      if (this.received.push(data) === 1) flush.schedule(SETTLE_NANOS);
    };
    // rp2040js would answer with empty packets, a storm of interrupts that no real computer causes.
    this.controller.onEndpointRead = (endpoint, size) => {
      if (endpoint === port.outEndpoint) this.request = { endpoint, size };
      this.answer();
    };
  }

  send(data) {
    this.unsent = Buffer.concat([this.unsent, data]);
    this.answer();
  }

  answer() {
    if (!this.request || !this.unsent.length) return;
    const { endpoint, size } = this.request;
    this.request = null;
    this.controller.endpointReadDone(endpoint, this.unsent.subarray(0, size), PACKET_MICROS);
    this.unsent = this.unsent.subarray(size);
  }

  take() {
    return Buffer.concat(this.received.splice(0));
  }
}

module.exports = { Usb };
