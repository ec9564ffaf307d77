import { calcPrice, findProvider, type PriceCalculation, type Usage } from '@pydantic/genai-prices';
import type { TokenCounts } from './api.ts';

/** Dollars for a million tokens. */
export interface Prices {
  input: number;
  cachedInput: number;
  output: number;
}

export interface ModelAddress {
  name: string;
  baseUrl?: string;
}

/** Gateways put the maker before the name, as in `anthropic/claude-sonnet-4-5`. */
function bareName(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}

/** The catalogue's id for the provider at this address, such as `azure`. */
export function hostOf(baseUrl: string | undefined): string | undefined {
  return baseUrl === undefined ? 'openai' : findProvider({ providerApiUrl: baseUrl })?.id;
}

export function makerOf(name: string): string | undefined {
  return findProvider({ modelId: bareName(name) })?.id;
}

/** The provider's own entry, or else the maker's, whose prices a gateway passes on. */
function lookUp({ name, baseUrl }: ModelAddress, usage: Usage): PriceCalculation | null {
  return calcPrice(usage, name, { providerApiUrl: baseUrl }) ?? calcPrice(usage, bareName(name));
}

export function contextTokensOf(model: ModelAddress): number | undefined {
  return lookUp(model, {})?.model.context_window;
}

/** The operator's prices go before the catalogue's. Returns null when neither covers the call. */
export function priceOf(model: ModelAddress, tokens: TokenCounts, given: Partial<Prices> = {}): number | null {
  const { input, output } = tokens;
  const cached = Math.min(tokens.cachedInput, input);
  const listed = lookUp(model, {
    input_tokens: input,
    cache_read_tokens: cached,
    cache_write_tokens: Math.min(tokens.cacheWrites ?? 0, input - cached),
    output_tokens: output,
  });
  const ofInput =
    given.input === undefined
      ? listed?.input_price
      : ((input - cached) * given.input + cached * (given.cachedInput ?? given.input / 10)) / 1e6;
  const ofOutput = given.output === undefined ? listed?.output_price : (output * given.output) / 1e6;
  return ofInput === undefined || ofOutput === undefined ? null : ofInput + ofOutput;
}
