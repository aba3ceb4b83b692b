const IC_ENABLE = 0x6c;
const IDLE = { state: 0, abortSource: 0, busy: false, stop: false, pendingRestart: false, intRaw: 0 };

// A chip on an I2C bus that is a file of registers, as a DS3231 is. A transfer's first byte sets the pointer.
function attachRegisters(bus, fitted) {
  let [pointer, isFirst] = [0, true];
  const next = () => pointer++ % fitted().registers.length;
  // rp2040js keeps a failed transfer's state, which a real controller loses when it is reset or disabled.
  const write = bus.writeUint32.bind(bus);
  bus.writeUint32 = (offset, value) => {
    if (offset === IC_ENABLE && !value) Object.assign(bus, IDLE);
    write(offset, value);
  };
  bus.onConnect = (address) => {
    isFirst = true;
    bus.completeConnect(fitted()?.address === address);
  };
  bus.onWriteByte = (byte) => {
    if (isFirst) pointer = byte;
    else fitted().registers[next()] = byte;
    isFirst = false;
    bus.completeWrite(true);
  };
  bus.onReadByte = () => bus.completeRead(fitted().registers[next()]);
}

module.exports = { attachRegisters };
