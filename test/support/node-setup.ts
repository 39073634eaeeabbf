// workerd and browsers have this method, and Node has it from version 21. Islet calls it only to free a buffer.
ArrayBuffer.prototype.transfer ??= function () {
  return structuredClone(this, { transfer: [this] });
};
