--!strict
-- Players, and the entities that they see. The modules above this one add to `Player` what it can do.

local base, Time = require("./base"), require("./time")
local host, fail, show, know, set_of, await = base.host, base.fail, base.show, base.know, base.set_of, Time.await

export type News = { event: string?, fields: any, text: string? }

--- What a test does not see of a player or of an entity.
export type Own = { name: string, connection: number, is_online: boolean, news: { News }, dialogue: any, panel: any }
type Sighting = { connection: number, id: string, space: string }

local BODY_FIELDS = "kind is_alive is_hidden faction health health_max level x y"
local ENTITY_FIELDS = set_of(`{BODY_FIELDS} name is_in_view is_player is_monster is_npc is_prop`)
local PLAYER_FIELDS = set_of(`{BODY_FIELDS} mana attack defence experience`)
local STATUS_FIELDS = set_of("id character space instance party bag channels")

local owns: { [any]: Own } = {}
local sightings: { [any]: Sighting } = setmetatable({}, { __mode = "k" }) :: any
local Player: any, Entity: any = {}, {}
--- By name, the fields of a player that other modules give it.
local getters: { [string]: (Own) -> any } = {}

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

function Entity.get(self: any, name: string): any
	return state_of(self).properties[name]
end

function Entity.stacks(self: any, buff: string): number
	return state_of(self).buffs[know("buff", buff)] or 0
end

function Entity.has_buff(self: any, buff: string): boolean
	return Entity.stacks(self, buff) > 0
end

--- `sort` is "hits" or "heals".
local function combat(thing: any, sort: string): { any }
	return ask(sightings[thing] or own_of(thing), "combat", { id = thing.id, sort = sort })
end

function Entity.hits(self: any): { any }
	return combat(self, "hits")
end

function Entity.heals(self: any): { any }
	return combat(self, "heals")
end

function Entity.items(self: any): { any }
	return state_of(self).items
end

for name in set_of("get stacks has_buff hits heals") do
	Player[name] = Entity[name]
end

local entity_type: any

local function sight(viewer: Own | Sighting, id: string): any
	local entity = table.freeze(setmetatable({}, entity_type))
	sightings[entity] = { connection = viewer.connection, id = id, space = ask(viewer, "status").space }
	return entity
end

--- Nil if it has none, or if the viewer has never seen it.
local function owner_of(pet: any): any
	local viewer, id = sightings[pet], state_of(pet).owner
	return if id and ask(viewer, "entity", { id = id }) then sight(viewer, id) else nil
end

entity_type = {
	__index = function(self: any, key: string): any
		if key == "id" or key == "space" then
			return (sightings[self] :: any)[key]
		elseif key == "owner" then
			return owner_of(self)
		elseif ENTITY_FIELDS[key] then
			return state_of(self)[key]
		end
		return Entity[key] or fail(`an entity has no {show(key)}`)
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
		elseif getters[key] then
			return getters[key](owns[self])
		end
		return Player[key] or fail(`a player has no {show(key)}`)
	end,
	__eq = entity_type.__eq,
	__tostring = entity_type.__tostring,
}

local function sight_all(own: Own, ids: { string }): { any }
	local found = {}
	for index, id in ids do
		found[index] = sight(own, id)
	end
	return found
end

local function near(own: Own, kind: string): { any }
	return sight_all(own, ask(own, "near", { kind = kind }))
end

function Player.pets(self: any): { any }
	return sight_all(own_of(self), ask(own_of(self), "pets"))
end

function Player.skills(self: any): { string }
	return ask(own_of(self), "skills")
end

function Player.knows(self: any, skill: string): boolean
	return table.find(Player.skills(self), know("skill", skill)) ~= nil
end

function Player.stat(self: any, stat: string): number
	return ask(own_of(self), "stat", { stat = stat })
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

function Player.find(self: any, kind: string, seconds: number?): any
	local own = own_of(self)
	return await(function()
		return Player.near(self, kind)[1]
	end, seconds) or fail(`{own.name} sees no {show(kind)}, {whereabouts(own)}`)
end

local function is_entity(value: any): boolean
	return (owns[value] or sightings[value]) ~= nil
end

function Player.sees(self: any, target: any): boolean
	if type(target) == "string" then
		return #Player.near(self, target) > 0
	elseif not is_entity(target) then
		fail("a target must be an entity, a player or the key of a kind")
	end
	local state = ask(own_of(self), "entity", { id = target.id })
	return state ~= nil and state.is_in_view
end

--- As that player sees it.
local function aim(player: any, target: any): any
	if type(target) == "string" then
		return Player.find(player, target)
	end
	local own = own_of(player)
	local is_seen = await(function()
		return Player.sees(player, target)
	end)
	return if is_seen then sight(own, target.id) else fail(`{own.name} does not see {target}, {whereabouts(own)}`)
end

--- It has yet to log in.
local function new(name: string): any
	local player = table.freeze(setmetatable({}, player_type))
	owns[player] = { name = name, connection = 0, is_online = false, news = {} }
	return player
end

return {
	Player = Player,
	getters = getters,
	new = new,
	own_of = own_of,
	ask = ask,
	status_of = status_of,
	body_of = body_of,
	state_of = state_of,
	whereabouts = whereabouts,
	near = near,
	is_entity = is_entity,
	aim = aim,
}
