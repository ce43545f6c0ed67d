display_information:
  name: kpi
  description: Ask why a metric moved.
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: kpi
    always_online: true
  shortcuts:
    - name: Save as an event
      type: message
      callback_id: save_event
      description: Keep this message in kpi's memory, to be matched with changes
oauth_config:
  scopes:
    bot: [app_mentions:read, chat:write, commands, files:write, im:history, reactions:write, users:read, users:read.email]
settings:
  event_subscriptions:
    bot_events: [app_mention, message.im]
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
