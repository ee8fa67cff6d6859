// Stores JSON values in sessionStorage, where they persist across Back, a reload and a new URL.

// In a cross-site iframe, sessionStorage may throw.
const memoryFallback = new Map();

export function readTabValue(key) {
  try {
    return memoryFallback.get(key) ?? JSON.parse(sessionStorage.getItem(`bayes-tab-${key}`));
  } catch {
    return null;
  }
}

export function writeTabValue(key, value) {
  try {
    sessionStorage.setItem(`bayes-tab-${key}`, JSON.stringify(value));
    memoryFallback.delete(key);
  } catch {
    memoryFallback.set(key, value);
  }
}
