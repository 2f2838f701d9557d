-- Saves an episode, unless it has changed since it was read.
--   KEYS[1]  the list of episodes
--   ARGV     the episode's own key, its ID, the revision that was read, its content, its summary, and how many may be kept
--   Replies  the revision that it now has, or why it was not saved
local known = redis.call("HMGET", ARGV[1], "revision", "content")
local revision = tonumber(known[1] or 0)
-- A save whose answer was lost may be sent again.
if known[2] == ARGV[4] then return revision end
if revision ~= tonumber(ARGV[3]) then return revision == 0 and "missing" or "stale" end
if revision == 0 and redis.call("HLEN", KEYS[1]) >= tonumber(ARGV[6]) then return "full" end
redis.call("HSET", ARGV[1], "revision", revision + 1, "content", ARGV[4])
redis.call("HSET", KEYS[1], ARGV[2], ARGV[5])
return revision + 1
