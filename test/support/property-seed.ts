import fc from 'fast-check';

// One commit gives one result. Another seed looks for new cases.
fc.configureGlobal({ seed: Number(process.env.TRACEPANE_TEST_SEED ?? 1) });
