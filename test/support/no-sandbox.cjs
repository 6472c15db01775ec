// Preload this to make a machine appear to have no sandbox: there is no sandbox binary for such a processor.
Object.defineProperty(process, 'arch', { value: 's390x' });
