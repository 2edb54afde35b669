--!strict
-- The players of "@tessera/test", and what they see. It gives the function `player`.

local api: any = ...
local host, fail, show, await, wait = api.host, api.fail, api.show, api.await, api.wait

--- In columns and rows. A cell is an area of one.
type Area = { left: number, top: number, right: number, bottom: number }
type News = { event: string?, fields: any, text: string? }

--- What a test does not see of a player or of an entity.
type Own = { name: string, connection: number, is_online: boolean, news: { News }, dialogue: any }
type Sighting = { connection: number, id: string, space: string }

--- Long enough for an effect to cross a border and its news to come back.
local SETTLING_SECONDS = 0.3
local DECIDING_SECONDS = 0.25
--- A walk has failed once the player has stood still this long.
local STUCK_SECONDS = 10
local PURSUIT_SECONDS = 300
local DOOR_RANGE = 2
--- Of the news that a failure lists.
local NEWS_SHOWN_MAX = 5

local function set_of(words: string): { [string]: boolean }
	local set = {}
	for _, word in string.split(words, " ") do
		set[word] = true
	end
	return set
end

local ENTITY_FIELDS = set_of("kind name is_in_view is_alive health health_max level x y")
local PLAYER_FIELDS = set_of("kind is_alive health health_max level x y mana attack defence experience")
local STATUS_FIELDS = set_of("id space instance party bag")
local TOO_FAR = set_of("out_of_range no_line_of_sight")
local CHARACTER_FIELDS = set_of("class at items experience health variables")

local owns: { [any]: Own } = {}
local sightings: { [any]: Sighting } = setmetatable({}, { __mode = "k" }) :: any
local Player, Entity = {}, {}

-- Reading.

local function own_of(player: any): Own
	return owns[player] or fail("this needs a player, as in `ada:say(...)` with its colon")
end

local function ask(own: Own | Sighting, call: string, arguments: any?): any
	local all = arguments or {}
	all.connection = own.connection
	return host(call, all)
end

local function status_of(own: Own): any
	return ask(own, "status")
end

local function body_of(own: Own): any
	return ask(own, "entity", { id = status_of(own).id })
end

local function state_of(thing: any): any
	local sighting = sightings[thing]
	return if sighting then ask(sighting, "entity", { id = sighting.id }) else body_of(own_of(thing))
end

local function know(sort: string, key: string): string
	host("know", { sort = sort, key = key })
	return key
end

function Entity.get(self: any, name: string): any
	return state_of(self).properties[name]
end

function Entity.has_buff(self: any, buff: string): boolean
	return state_of(self).buffs[know("buff", buff)] == true
end

Player.get, Player.has_buff = Entity.get, Entity.has_buff

local entity_type = {
	__index = function(self: any, key: string): any
		if key == "id" or key == "space" then
			return (sightings[self] :: any)[key]
		elseif ENTITY_FIELDS[key] then
			return state_of(self)[key]
		end
		return (Entity :: any)[key] or fail(`an entity has no {show(key)}`)
	end,
	__eq = function(a: any, b: any): boolean
		return a.id == b.id
	end,
	__tostring = function(self: any): string
		return self.name
	end,
}

local player_type = {
	__index = function(self: any, key: string): any
		if key == "name" then
			return owns[self].name
		elseif STATUS_FIELDS[key] then
			return status_of(owns[self])[key]
		elseif PLAYER_FIELDS[key] then
			return body_of(owns[self])[key]
		end
		return (Player :: any)[key] or fail(`a player has no {show(key)}`)
	end,
	__tostring = entity_type.__tostring,
}

local function sight(own: Own, id: string): any
	local entity = table.freeze(setmetatable({}, entity_type))
	sightings[entity] = { connection = own.connection, id = id, space = status_of(own).space }
	return entity
end

local function near(own: Own, kind: string): { any }
	local found = {}
	for index, id in ask(own, "near", { kind = kind }) do
		found[index] = sight(own, id)
	end
	return found
end

function Player.near(self: any, kind: string): { any }
	return near(own_of(self), know("kind", kind))
end

function Player.count(self: any, item: string): number
	return status_of(own_of(self)).bag[know("item", item)] or 0
end

function Player.is_door_open(self: any, door: string): boolean
	return ask(own_of(self), "door", { door = door }).is_open
end

local function whereabouts(own: Own): string
	local body = body_of(own)
	return `at x {body.x}, y {body.y} of {show(status_of(own).space)}`
end

-- Waiting.

function Player.find(self: any, kind: string, seconds: number?): any
	local own = own_of(self)
	return await(function()
		return Player.near(self, kind)[1]
	end, seconds) or fail(`{own.name} sees no {show(kind)}, {whereabouts(own)}`)
end

local function news_of(own: Own): { News }
	for _, news in ask(own, "news") do
		table.insert(own.news, news)
		if news.event == "dialogue" or news.event == "dialogue_end" then
			own.dialogue = if news.event == "dialogue" then news.fields else nil
		end
	end
	return own.news
end

local function take(own: Own, is_it: (News) -> boolean): News?
	for index, news in news_of(own) do
		if is_it(news) then
			return table.remove(own.news, index)
		end
	end
	return nil
end

--- `field` tells events from chat.
local function expect(own: Own, field: string, what: string, is_it: (string) -> boolean, seconds: number?): News
	local found = await(function()
		return take(own, function(news: any)
			return news[field] ~= nil and is_it(news[field])
		end)
	end, seconds)
	if found then
		return found
	end
	local others = {}
	for _, news: any in own.news do
		others[#others + 1] = news[field]
	end
	local last = table.move(others, math.max(1, #others - NEWS_SHOWN_MAX + 1), #others, 1, {})
	return fail(`{own.name} got no {what}{if #last > 0 then `, but did get {show(last)}` else ""}`)
end

function Player.expect_event(self: any, name: string, seconds: number?): any
	api.check_type(name, "string", "an event's name")
	return expect(own_of(self), "event", `event {show(name)}`, function(event)
		return event == name
	end, seconds).fields
end

function Player.expect_chat(self: any, text: string, seconds: number?): string?
	api.check_type(text, "string", "the text")
	return expect(own_of(self), "text", `line with {show(text)}`, function(line)
		return string.find(line, text, 1, true) ~= nil
	end, seconds).text
end

-- Commands.

--- Gives the result code.
local function send(own: Own, command: string, fields: any?): string
	if not own.is_online then
		fail(`{own.name} has logged out`)
	end
	local all = fields or {}
	all.command = command
	local number = ask(own, "command", all)
	local code = await(function()
		return ask(own, "result", { number = number })
	end)
	local ending = not code and status_of(own).ending
	return code or fail(`{own.name}'s {command} got no answer{if ending then `: disconnected as {ending}` else ""}`)
end

--- Lets the news of a command come, and fails unless it was accepted.
local function conclude(own: Own, what: string, code: string)
	wait(SETTLING_SECONDS)
	if code ~= "ok" then
		api.refuse(`{own.name}'s {what}`, code)
	end
end

local function perform(player: any, command: string, fields: any?)
	local own = own_of(player)
	conclude(own, command, send(own, command, fields))
end

--- As that player sees it.
local function aim(player: any, target: any): any
	if type(target) == "string" then
		return Player.find(player, target)
	elseif not (owns[target] or sightings[target]) then
		fail("a target must be an entity, a player or the key of a kind")
	end
	local own, id = own_of(player), target.id
	local is_seen = await(function()
		return (ask(own, "entity", { id = id }) or {}).is_in_view
	end)
	return if is_seen then sight(own, id) else fail(`{own.name} does not see {target}, {whereabouts(own)}`)
end

local function distance(cell: Area, area: Area): number
	return math.max(area.left - cell.left, cell.left - area.right, area.top - cell.top, cell.top - area.bottom, 0)
end

local function is_in(cell: Area, parts: { Area }): boolean
	for _, part in parts do
		if distance(cell, part) == 0 then
			return true
		end
	end
	return false
end

local function head_for(own: Own, area: Area)
	local column, row = (area.left + area.right) // 2, (area.top + area.bottom) // 2
	local code = send(own, "walk_to", { column = column, row = row })
	if code ~= "ok" and code ~= "too_early" then
		api.refuse(`{own.name}'s walk`, code)
	end
end

--- Calls `step` with the player's body until it returns "done". For an area, the player walks on
--- toward that; for nil, it waits where it is.
local function pursue(own: Own, what: string, step: (body: any) -> any)
	local deadline, moved_at = api.now() + PURSUIT_SECONDS, api.now()
	local cell: Area?, goal: Area? = nil, nil
	while api.now() < deadline do
		local body = body_of(own)
		local next_goal = step(body)
		if next_goal == "done" then
			return
		elseif not body.is_alive then
			fail(`{own.name} died trying to {what}, {whereabouts(own)}`)
		elseif not next_goal or not cell or distance(cell, body.cell) > 0 then
			moved_at = api.now()
		elseif api.now() - moved_at > STUCK_SECONDS then
			fail(`{own.name} found no way to {what}, and stands {whereabouts(own)}`)
		end
		if next_goal and not (body.is_moving and goal and distance(goal, next_goal) == 0) then
			head_for(own, next_goal)
		end
		cell, goal = body.cell, next_goal
		wait(DECIDING_SECONDS)
	end
	fail(`{own.name} did not manage to {what} in {PURSUIT_SECONDS} s`)
end

local function cell_of(own: Own, entity: any): Area
	local state = state_of(entity)
	return if state.is_in_view then state.cell else fail(`{own.name} lost sight of {state.name}`)
end

--- Stops, if it is in range, and gives the command's result. Nil if it has to come nearer.
local function attempt(own: Own, body: any, area: Area, range: number, command: string, fields: any): string?
	if distance(body.cell, area) > range then
		return nil
	elseif body.is_moving then
		head_for(own, body.cell)
	end
	local code = send(own, command, table.clone(fields))
	return if TOO_FAR[code] then nil else code
end

--- Walks up to what `locate` gives, and gives the command's result.
local function approach(own: Own, what: string, locate: () -> Area, range: number, command: string, fields: any): string
	local code: string?, is_closing_in = nil, false
	pursue(own, what, function(body)
		-- In range but behind a wall, it walks all the way.
		if is_closing_in and body.is_moving then
			return nil
		end
		local area = locate()
		code = attempt(own, body, area, range, command, fields)
		is_closing_in = distance(body.cell, area) <= range
		return if code then "done" else area
	end)
	return code :: string
end

function Player.walk_to(self: any, goal: any)
	local own = own_of(self)
	local before, start = status_of(own), body_of(own)
	local entity = (owns[goal] or sightings[goal]) and aim(self, goal)
	local spot = not entity and host("locate", { place = goal, space = before.space })
	if spot and spot.space ~= before.space then
		fail(`{own.name} is in {show(before.space)}, not {show(spot.space)}: walk to a portal first`)
	end
	local was_resting = false
	pursue(own, `walk to {show(goal)}`, function(body)
		if body.jumps ~= start.jumps or status_of(own).space ~= before.space then
			return "done"
		end
		local cell = if entity then cell_of(own, entity) else spot.cell
		local gap = distance(body.cell, cell)
		-- Another body may have the middle of an area.
		local is_there = gap == 0 or was_resting and spot and is_in(body.cell, spot.parts)
		was_resting = not body.is_moving
		if entity and gap <= 1 or spot and is_there and not spot.is_portal and not body.is_moving then
			return "done"
		end
		return cell
	end)
	wait(SETTLING_SECONDS)
end

function Player.interact(self: any, target: any)
	local own, entity = own_of(self), aim(self, target)
	local code = approach(own, `talk to {entity}`, function()
		return cell_of(own, entity)
	end, status_of(own).interact_range, "interact", { target = entity.id })
	conclude(own, `talk with {entity}`, code)
end

function Player.request(self: any, name: string, fields: any?)
	local own, plain = own_of(self), {}
	api.check_type(fields or {}, "table", "a request's fields")
	for key, value in fields or {} do
		plain[key] = if owns[value] or sightings[value] then value.id else value
	end
	conclude(own, `request {show(name)}`, send(own, "request", { name = name, fields = plain }))
end

function Player.choose(self: any, option: string)
	api.check_type(option, "string", "an option")
	local own = own_of(self)
	local page = await(function()
		return news_of(own) and own.dialogue
	end) or fail(`{own.name} is in no dialogue`)
	local chosen = table.find(page.options, option)
	for index, text in page.options do
		chosen = chosen or if string.find(text, option, 1, true) then index else nil
	end
	if not chosen then
		fail(`there is no option with {show(option)} among {show(page.options)}`)
	end
	while take(own, function(news)
		return news.event == "dialogue"
	end) do
	end
	Player.request(self, "answer", { npc = page.npc, option = chosen })
end

function Player.cast(self: any, skill: string, target: any?)
	local own = own_of(self)
	local code = send(own, "cast", { skill = skill, target = target and aim(self, target).id })
	if code == "ok" then
		wait(ask(own, "skill", { class = self.kind, skill = skill }).seconds)
	end
	conclude(own, `cast of {show(skill)}`, code)
end

function Player.fight(self: any, target: any, options: any?): any
	local own, foe = own_of(self), aim(self, target)
	local skill = ask(own, "skill", { class = self.kind, skill = options and options.skill })
	local is_done: (() -> boolean)?, is_closing_in = options and options.done, false
	pursue(own, `kill {foe}`, function(body)
		if not foe.is_alive or is_done and is_done() then
			return "done"
		elseif not body.is_alive or is_closing_in and body.is_moving then
			return nil
		end
		local cell = cell_of(own, foe)
		local fields = { skill = skill.key, target = if skill.is_aimed then foe.id else nil }
		local code = attempt(own, body, cell, skill.range, "cast", fields)
		is_closing_in = not code and distance(body.cell, cell) <= skill.range
		if code == "ok" then
			wait(skill.seconds)
		elseif code and code ~= "too_early" and code ~= "not_enough_mana" and code ~= "dead" then
			-- It may have died of another hit, whose news is on its way.
			wait(SETTLING_SECONDS)
			if foe.is_alive then
				api.refuse(`{own.name}'s attack on {foe}`, code)
			end
		end
		return if code then nil else cell
	end)
	wait(SETTLING_SECONDS)
	return foe
end

local function fetch(own: Own, item: any): string
	local cell = state_of(item).cell
	return approach(own, `pick up {item}`, function()
		return cell
	end, status_of(own).pick_up_range, "pick_up", { target = item.id })
end

function Player.pick_up(self: any, item: string)
	local own = own_of(self)
	conclude(own, `pick_up of {show(item)}`, fetch(own, Player.find(self, `item:{know("item", item)}`)))
end

function Player.loot(self: any)
	local own = own_of(self)
	for _, item in near(own, "item:") do
		local code = fetch(own, item)
		if code ~= "reserved" and code ~= "no_target" then
			conclude(own, `pick_up of {item}`, code)
		end
	end
end

function Player.use_door(self: any, door: string, open: boolean)
	local own = own_of(self)
	local area = ask(own, "door", { door = door }).area
	conclude(own, `use of the door {show(door)}`, approach(own, `use the door {show(door)}`, function()
		return area
	end, DOOR_RANGE, "use_door", { door = door, open = open }))
end

function Player.drop(self: any, item: string, count: number)
	perform(self, "drop", { item = know("item", item), count = count })
end

function Player.use(self: any, item: string)
	perform(self, "use", { item = know("item", item) })
end

function Player.equip(self: any, item: string)
	perform(self, "equip", { item = know("item", item) })
end

function Player.say(self: any, text: string, channel: string?)
	perform(self, "say", { text = text, channel = channel or "near" })
end

function Player.invite(self: any, guest: any)
	perform(self, "invite", { name = own_of(guest).name })
end

function Player.accept(self: any, inviter: any)
	perform(self, "accept", { host = status_of(own_of(inviter)).character })
end

function Player.leave_party(self: any)
	perform(self, "leave_party")
end

function Player.respawn(self: any)
	perform(self, "respawn")
end

function Player.log_out(self: any)
	local own = own_of(self)
	perform(self, "log_out")
	own.is_online = false
	local has_left = await(function()
		return not ask(own, "is_in_world")
	end, PURSUIT_SECONDS)
	if not has_left then
		fail(`{own.name} did not leave the world`)
	end
	wait(SETTLING_SECONDS)
end

function Player.log_in(self: any)
	local own = own_of(self)
	if own.is_online then
		fail(`{own.name} is in the world already`)
	end
	own.connection, own.is_online = host("enter", { name = own.name }), true
	own.news, own.dialogue = {}, nil
	-- A whole turn of the run with borders, so that the next player enters on the other node.
	wait(1)
end

return function(name: string, character: any?): any
	api.check_playing()
	api.check_type(character or {}, "table", "a character")
	local fields = table.clone(character or {})
	for key in fields do
		if not CHARACTER_FIELDS[key] then
			fail(`a character has no {show(key)}`)
		end
	end
	fields.name, fields.place, fields.at = name, fields.at, nil
	host("create", fields)
	local player = table.freeze(setmetatable({}, player_type))
	owns[player] = { name = name, connection = 0, is_online = false, news = {} }
	Player.log_in(player)
	return player
end
