import { z } from "zod";

// The page's security policy forbids the `eval` that zod would try. This must run before any schema is made.
z.config({ jitless: true });
