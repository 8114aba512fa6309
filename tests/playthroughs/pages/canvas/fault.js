export const FAULT = '';
