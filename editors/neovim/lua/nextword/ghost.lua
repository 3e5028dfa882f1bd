-- Ghost text: the likely continuation, drawn after the cursor.
-- vim.lsp.inline_completion is not used: 0.11 lacks it, it asks only after a 200 ms pause, and it inserts
-- later than the accept key and at the old position, which garbles text that was typed through.
local accept = require("nextword.accept")
local cursor = require("nextword.cursor")
local keys = require("nextword.keys")
local list = require("nextword.list")

local M = {}

local INVOKED, AUTOMATIC = 1, 2
-- Longer than the key repeat interval, so that <C-Right> passes the end of a line without accepting a word.
local IDLE_DELAY_MS = 400
-- After a tab or a second space, the next Tab is for alignment. The server excludes bare list markers.
local UNFINISHED_SENTENCE = [=[\(\k\|[,;:'’]\) \?$]=]
local idle_timer = assert(vim.uv.new_timer())
local namespace = vim.api.nvim_create_namespace("nextword.ghost")

---@type { state: nextword.CursorState, text: string }?
local visible
---@type nextword.CursorState?
local last_request
---@type nextword.CursorState? the cursor state after the last edit in Insert mode
local last_edit
---@type nextword.CursorState? where ghost text was dismissed
local dismissed
---@type table<string, fun()>
local actions = {}

--- The part of the suggestion not yet typed. Read from the buffer each time, as keys can outrun events.
---@return string?
local function get_remaining_text()
  if not visible or cursor.is_item_selected() or list.is_requested_list_open() then
    return nil
  end
  local typed = cursor.get_text_since(visible.state)
  local is_matching = typed and #typed < #visible.text and vim.startswith(visible.text, typed)
  return is_matching and visible.text:sub(#typed + 1) or nil
end

local function clear_extmark()
  if visible and vim.api.nvim_buf_is_valid(visible.state.buf) then
    vim.api.nvim_buf_clear_namespace(visible.state.buf, namespace, 0, -1)
  end
end

local function hide_text()
  if visible then
    clear_extmark()
    keys.override_keymaps("ghost", nil)
    visible = nil
  end
end

local function draw_text()
  local text = get_remaining_text()
  if not text then
    return hide_text()
  end
  local state = cursor.get_state()
  vim.api.nvim_buf_set_extmark(state.buf, namespace, state.row, #state.before, {
    id = 1,
    virt_text = { { text, "NextwordGhost" } },
    virt_text_pos = "inline",
    hl_mode = "combine",
  })
end

local function show_items(result, state)
  -- An empty response keeps the visible text, so a phrase does not vanish while it is accepted word by word.
  local text = result and result.items[1] and result.items[1].insertText
  -- Accepting types the text, where a control character would be a command.
  if text and not text:find("[%z\1-\31\127]") and not cursor.is_at(dismissed) then
    hide_text()
    visible = { state = state, text = text }
    keys.override_keymaps("ghost", actions)
    draw_text()
  end
end

local function request_inline_completion(trigger_kind)
  last_request = cursor.get_state()
  accept.request_spacing()
  cursor.send_request(
    "textDocument/inlineCompletion",
    { context = { triggerKind = trigger_kind } },
    show_items
  )
end

--- After IDLE_DELAY_MS, request ghost text where typing ended or at the end of an unfinished sentence.
function M.schedule_request()
  local function request_if_idle()
    local state = cursor.get_state()
    local is_unfinished = not state.after:find("%S") and vim.fn.match(state.before, UNFINISHED_SENTENCE) >= 0
    -- Visible ghost text must not change just before it is accepted.
    if M.automatic and not visible and (is_unfinished or cursor.is_at(last_edit)) then
      request_inline_completion(AUTOMATIC)
    end
  end
  idle_timer:start(IDLE_DELAY_MS, 0, vim.schedule_wrap(request_if_idle))
end

---@param key string
---@param pattern string the part of the suggestion to take
local function create_accept_action(key, pattern)
  return function()
    local remaining_text = get_remaining_text() or ""
    local text = remaining_text:match(pattern)
    if not text then
      return keys.forward_key("ghost", key)
    end
    accept.write({ prefix = "", text = text }, nil, function()
      list.dismiss() -- The word is finished, so a list of longer ones would only be in the way.
      if text == remaining_text then
        accept.append_space()
      end
    end)
  end
end

---@param key string
local function create_dismiss_action(key)
  return function()
    if not get_remaining_text() then
      return keys.forward_key("ghost", key)
    end
    hide_text()
    list.dismiss()
    dismissed = cursor.get_state()
  end
end

---@param group integer
---@param options nextword.Options
function M.setup(group, options)
  hide_text()
  M.automatic = options.ghost
  actions = {}
  for name, pattern in pairs({ accept = ".+", accept_word = "^ *[^ ]+" }) do
    if options.keys[name] then
      actions[options.keys[name]] = create_accept_action(options.keys[name], pattern)
    end
  end
  if options.keys.dismiss then
    actions[options.keys.dismiss] = create_dismiss_action(options.keys.dismiss)
  end
  vim.api.nvim_set_hl(0, "NextwordGhost", { link = "Comment", default = true })
  keys.map_when_attached(group, options.keys.suggest, "suggest", function()
    dismissed = nil
    request_inline_completion(INVOKED)
  end)

  -- Inline text counts towards the column that <Up> and <Down> keep, so keys run without it.
  vim.on_key(function()
    if visible then
      clear_extmark()
      vim.schedule(draw_text)
    end
  end, namespace)

  local function add_autocmd(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  end
  add_autocmd({ "TextChangedI", "TextChangedP" }, function()
    draw_text()
    last_edit = cursor.get_state()
    idle_timer:stop()
    if M.automatic and not cursor.is_at(last_request) and not cursor.is_item_selected() then
      request_inline_completion(AUTOMATIC)
    end
  end)
  add_autocmd({ "CursorMovedI", "CompleteChanged" }, draw_text)
  -- Typing fires CursorMovedI before TextChangedI, which stops the timer.
  add_autocmd({ "CursorMovedI", "InsertEnter", "LspAttach" }, M.schedule_request)
  -- Not InsertLeave, which CTRL-C skips.
  add_autocmd({ "ModeChanged", "BufLeave", "LspDetach" }, function(event)
    if event.event ~= "ModeChanged" or not vim.startswith(vim.v.event.new_mode, "i") then
      hide_text()
      last_request, last_edit, dismissed = nil, nil, nil
    end
  end)
end

return M
