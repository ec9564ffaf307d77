import { z } from 'zod';
import { type Config, configSchema } from './config.ts';

const { packages, env, toolchains, services } = configSchema.shape.setup.unwrap().shape;

/** What the set-up agent may add to a job: the part of the `setup` settings that replaces no step. */
export const recipeSchema = z.strictObject({
  packages,
  toolchains,
  services,
  env,
  beforeInstall: z.array(z.string()).default([]).describe('Commands to run before the install steps'),
  afterInstall: z.array(z.string()).default([]).describe('Commands to run before the first build or check step'),
});
export type Recipe = z.infer<typeof recipeSchema>;

/** Where both name a variable or a toolchain, the repository's own setting wins. */
export function withRecipe(config: Config, recipe: Recipe): Config {
  const { setup } = config;
  return {
    ...config,
    setup: {
      ...setup,
      packages: [...new Set([...setup.packages, ...recipe.packages])],
      services: [...new Set([...setup.services, ...recipe.services])],
      toolchains: { ...recipe.toolchains, ...setup.toolchains },
      env: { ...recipe.env, ...setup.env },
      beforeInstall: [...new Set([setup.beforeInstall ?? [], recipe.beforeInstall].flat())],
      afterInstall: [...new Set([setup.afterInstall ?? [], recipe.afterInstall].flat())],
    },
  };
}
