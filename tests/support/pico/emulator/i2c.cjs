// A chip on an I2C bus that is a file of registers, as a DS3231 is. A transfer's first byte sets the pointer.
function attachRegisters(bus, fitted) {
  let [pointer, isFirst] = [0, true];
  const next = () => pointer++ % fitted().registers.length;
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
