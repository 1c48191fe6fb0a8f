export { completeFilter, type Completion } from './complete';
export { parseFilter } from './parse';
export { asksForPinned, FILTER_KEYS, FilterError, type Filter, type Term } from './terms';
export { writeTerm } from './words';
