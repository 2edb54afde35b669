--!strict
-- The types of `require("@tessera")`, for editors. The server has the module itself built in.
--
-- A hook runs for one entity: its first argument. It reads the world as it was when the hook began,
-- and what it does takes effect when it returns, or not at all if it fails. Times are in seconds.

--- What can be stored or sent: a boolean, a finite number, text, an entity (as its `id`), or a list
--- or a table with text keys of such values.
export type Value = any

--- An area, as "space/area", or a position in the map's coordinates. The space defaults to the own.
export type Place = string | { space: string?, x: number, y: number }

--- Counts by item key. Money is "gold".
export type Goods = { [string]: number }

--- Why a transaction or a swap was refused.
export type Reason = "not_owned" | "inventory_full" | "already_done" | "changed" | string

export type Transaction = {
	take: Goods?,
	give: Goods?,
	--- Variables to set; `false` is a value like any other. It is refused as "changed" if one of
	--- them changes while the transaction waits its turn.
	set: { [string]: Value }?,
	--- Variables to remove, with the same check.
	unset: { string }?,
	experience: number?,
	--- Of a character's transactions with this key, only one ever succeeds.
	once: string?,
	--- World variables, each of which must still have the value `from`.
	swap: { [string]: { from: Value, to: Value } }?,
	--- The name of the `on_done` hook that is to hear how it went, and what to pass to that.
	done: string?,
	data: Value,
}

--- A player, a monster or an NPC within view. Entities can be compared, and used as table keys.
export type Entity = {
	--- For `game.entity`, and for clients. It lasts until a respawn or a log-out.
	read id: string,
	--- The key of its class, monster or NPC.
	read kind: string,
	read name: string,
	--- A player's lasting id.
	read character: string?,
	--- The id of a player's party.
	read party: string?,
	read is_player: boolean,
	read is_monster: boolean,
	read is_npc: boolean,
	read is_alive: boolean,
	read is_moving: boolean,
	read health: number,
	read health_max: number,
	read level: number,
	read space: string,
	read x: number,
	read y: number,
	read target: Entity?,

	-- Only the hook's own entity has these.
	read mana: number,
	read mana_max: number,
	read attack: number,
	read defence: number,
	read experience: number,
	read is_fighting: boolean,

	--- A variable, as a copy. Of another entity, only public properties can be read.
	get: (self: Entity, name: string) -> Value,
	--- How many of an item, or how much "gold", the own player has and is not wearing.
	count: (self: Entity, item: string) -> number,
	has_buff: (self: Entity, buff: string) -> boolean,
	--- In cells, on the longer axis, as all ranges are.
	distance: (self: Entity, other: Entity) -> number,
	can_see: (self: Entity, other: Entity) -> boolean,
	--- "space" or "space/area".
	is_in: (self: Entity, area: string) -> boolean,
	--- The living creatures around it, the nearest first. `kind` is a key, or "player".
	near: (self: Entity, range: number, kind: string?) -> { Entity },
	--- Whether the own entity could use the skill now.
	can_cast: (self: Entity, skill: string, target: Entity?) -> boolean,

	-- These work on any entity in view.

	--- Sets a variable, or with nil removes it. The same call reads the own entity's back at once.
	set: (self: Entity, name: string, value: Value) -> (),
	--- Starts a timer, in place of any of that name. It stands still while a player is away.
	start_timer: (self: Entity, name: string, seconds: number, data: Value) -> (),
	cancel_timer: (self: Entity, name: string) -> (),
	--- It runs `on_death`, but not `on_hurt`. `cause` is for clients. An NPC cannot be hurt.
	hurt: (self: Entity, health: number, cause: string?) -> (),
	heal: (self: Entity, health: number, cause: string?) -> (),
	--- A harmful one that is put on another does not cross the edge of a safe area.
	add_buff: (self: Entity, buff: string) -> (),
	remove_buff: (self: Entity, buff: string) -> (),
	--- To the nearest free cell. Only a player can change space.
	teleport: (self: Entity, place: Place) -> (),
	walk_to: (self: Entity, place: Place) -> (),
	stop: (self: Entity) -> (),
	--- Any skill of the world, if its cooldown, mana and range allow. An aimed one needs `target`.
	cast: (self: Entity, skill: string, target: Entity?) -> (),
	--- In near chat.
	say: (self: Entity, text: string) -> (),
	--- An event for all who see the entity.
	show: (self: Entity, event: string, fields: { [string]: Value }?) -> (),

	-- For players.

	--- A notice in its chat.
	tell: (self: Entity, text: string) -> (),
	--- An event for its client alone.
	send: (self: Entity, event: string, fields: { [string]: Value }?) -> (),
	give_experience: (self: Entity, experience: number) -> (),
	--- All or nothing, a moment later, and safe from any crash. Once per call and player.
	transact: (self: Entity, transaction: Transaction) -> (),

	-- For monsters and NPCs.

	--- Starts a fight with a player, or adds one to its foes. An NPC never fights.
	engage: (self: Entity, player: Entity) -> (),
	--- Walks up to where another is now. To follow it, call this in `on_think`.
	chase: (self: Entity, other: Entity) -> (),
	--- Gives up its fight, walks home and recovers.
	go_home: (self: Entity) -> (),
}

export type Hit = {
	--- Nil if it is gone, or out of view.
	source: Entity?,
	--- The key of the skill or the buff.
	cause: string,
	damage: number,
}

export type Blow = Hit & {
	--- The skill's own damage, and the stats that the built-in formula adds and takes off.
	base: number,
	attack: number,
	defence: number,
}

export type FieldKind = "flag" | "integer" | "number" | "text" | "entity"

--- `min` and `max` bound a number, or the bytes of a text (by default 256). An entity must be in view.
export type Field = FieldKind | { kind: FieldKind, min: number?, max: number?, optional: boolean? }

export type Request = {
	fields: { [string]: Field }?,
	--- For each player. By default 5.
	per_second: number?,
}

export type Game = {
	-- These are called as the scripts load. Where a hook takes a key from the world's data, "*" is any.

	--- Clients get the variable of this name: all who see the entity, or only its own player.
	property: (name: string, audience: "public" | "owner") -> (),

	--- A player has come into the world, or is about to leave it.
	on_enter: (hook: (player: Entity) -> ()) -> (),
	on_leave: (hook: (player: Entity) -> ()) -> (),
	--- For each player in the world, once a reload has brought these scripts.
	on_reload: (hook: (player: Entity) -> ()) -> (),
	--- "space" or "space/area".
	on_area: (area: string, hook: (player: Entity) -> ()) -> (),
	on_area_left: (area: string, hook: (player: Entity) -> ()) -> (),
	--- Returning false refuses it, here and in `on_use` and `on_request`. These three run only after
	--- the player's earlier transactions are decided.
	on_interact: (kind: string, hook: (player: Entity, other: Entity) -> ...boolean?) -> (),
	--- Unless it refuses, the item is spent, and all that the hook does follows only if it was.
	on_use: (item: string, hook: (player: Entity, item: string) -> ...boolean?) -> (),
	on_request: (name: string, request: Request, hook: (player: Entity, fields: any) -> ...boolean?) -> (),
	--- For each player who has a share in the kill, party members near it included.
	on_kill: (monster: string, hook: (player: Entity, monster: string) -> ()) -> (),

	--- Returns the damage that a skill is to do, or nil to leave it.
	on_damage: (skill: string, hook: (victim: Entity, blow: Blow) -> ...number?) -> (),
	--- After a skill has hit.
	on_hit: (skill: string, hook: (victim: Entity, hit: Hit) -> ()) -> (),
	--- After a skill or a buff has taken health from a creature of this kind, and left it alive.
	on_hurt: (kind: string, hook: (victim: Entity, hit: Hit) -> ()) -> (),
	on_death: (kind: string, hook: (victim: Entity, killer: Entity?) -> ()) -> (),

	--- When a monster or an NPC first has a player near.
	on_spawn: (kind: string, hook: (me: Entity) -> ()) -> (),
	--- Several times a second while it idles or fights. Returning true skips the built-in decision.
	on_think: (kind: string, hook: (me: Entity) -> ...boolean?) -> (),

	on_timer: (name: string, hook: (me: Entity, data: Value) -> ()) -> (),
	--- How a transaction or a swap went. `refusal` is nil if it succeeded.
	on_done: (name: string, hook: (me: Entity, refusal: Reason?, data: Value) -> ()) -> (),

	-- These are called at any time. Each gives nil if the world has no such thing.

	item: (key: string) -> { key: string, name: string, stack: number }?,
	--- A class, a monster or an NPC.
	kind: (key: string) -> { key: string, name: string }?,
	--- As the scripts load, gives `tessera check` a warning. `level` is as for `error`.
	warn: (text: string, level: number?) -> (),

	-- These are called in hooks, as is `math.random`.

	--- The cluster's clock, from 1970.
	now: () -> number,
	--- Nil unless it is in view.
	entity: (id: string?) -> Entity?,
	--- A world variable, as last heard of.
	variable: (name: string) -> Value,
	--- Sets a world variable, if it still has the value `from`.
	swap: (name: string, from: Value, to: Value, done: string?, data: Value) -> (),
	--- A door of the own entity's space.
	is_door_open: (door: string) -> boolean,
	set_door: (door: string, open: boolean) -> (),
}

return (nil :: any) :: Game
