-- Raises the stored format's version, and never lowers it.
--   KEYS[1]  the version
--   ARGV     this release's version
--   Replies  the version that is stored then
local stored, ours = tonumber(redis.call("GET", KEYS[1])) or 0, tonumber(ARGV[1])
if stored < ours then redis.call("SET", KEYS[1], ours) end
return math.max(stored, ours)
