-- Applies a change to a job unless someone else has changed it since it was read, or a cap has no room.
--   KEYS[1]  the job
--   ARGV     the version that was read, the new version, caps, the commands that make the change
--   Replies  "committed" (also when run twice), "stale", or the number of a broken cap
local version = redis.call("HGET", KEYS[1], "version")
if version == ARGV[2] then return "committed" end
if version ~= ARGV[1] then return "stale" end
local broken = brokenCap(ARGV[3])
if broken then return broken end

apply(ARGV[4])
return "committed"
