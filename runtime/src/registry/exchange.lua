-- Forgets the members that have expired, renews the caller's entry if it gives one, and lists all.
-- Times are Redis's own, so the members' clocks do not matter.
local entries, expiries = KEYS[1], KEYS[2]
local expiry_ms, members_max, id, entry = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3], ARGV[4]

local time = redis.call('TIME')
local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)

for _, held in ipairs(redis.call('HKEYS', entries)) do
  -- An entry has no expiry if Redis, short of memory, has evicted that key alone.
  if tonumber(redis.call('HGET', expiries, held) or 0) <= now_ms then
    redis.call('HDEL', entries, held)
    redis.call('HDEL', expiries, held)
  end
end

if id then
  if redis.call('HLEN', entries) >= members_max and redis.call('HEXISTS', entries, id) == 0 then
    return redis.error_reply('ERR ' .. members_max .. ' members are the limit')
  end
  redis.call('HSET', entries, id, entry)
  redis.call('HSET', expiries, id, now_ms + expiry_ms)
  -- A cluster that has stopped leaves nothing behind.
  redis.call('PEXPIRE', entries, expiry_ms)
  redis.call('PEXPIRE', expiries, expiry_ms)
end

return redis.call('HVALS', entries)
