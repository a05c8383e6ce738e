// Makes an exception that nothing catches end Node with the status that mod.rs names.
process.on('uncaughtExceptionMonitor', (error) => {
  if (process.listenerCount('uncaughtException') > 0) return;
  console.error(error);
  process.exit(70);
});
