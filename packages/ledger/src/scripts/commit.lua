-- Applies a change to a job unless someone else has changed it since it was read.
--   KEYS[1]  the job
--   ARGV     the version that was read, the new version, then the commands that make the change
--   Replies  "committed" (also when run twice) or "stale"
local version = redis.call("HGET", KEYS[1], "version")
if version == ARGV[2] then return "committed" end
if version ~= ARGV[1] then return "stale" end

apply(3)
return "committed"
